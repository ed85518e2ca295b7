// Package model turns the events of an agent session into its state.
//
// It is pure: no I/O, clock, goroutine or randomness. [Decode] reads one event,
// [Session.Apply] folds it in, and [Session.Summary] says what the events prove.
// The live board, replay, drills and explain all run this one reducer.
package model
