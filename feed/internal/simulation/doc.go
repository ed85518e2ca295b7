// Package simulation holds only tests. They drive the link, the schedule and the
// reducer on a virtual clock, against a seeded model of the service.
//
// The model knows the truth by construction: each session plays a story, and the
// story says what state it is in. It writes its JSON by hand, and shares no code with the product.
package simulation
