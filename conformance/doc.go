// Package conformance tests our server with the official Anthropic SDK as its
// client, and times the board beside it. It is a module of its own,
// so that the product does not depend on the SDK.
package conformance
