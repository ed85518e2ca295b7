// Package ui is the board's screens and keys. [Run] shows live sources, [Replay]
// plays logs, and [Drill] trains on them, all through the same screens.
package ui

import (
	"context"
	"time"

	"blaiseboard/model"
	"blaiseboard/ui/internal/player"
	"blaiseboard/ui/internal/root"
	"blaiseboard/ui/internal/training"
)

// Source is where rows and logs come from.
type Source interface {
	// Changed is signalled when Update has something new.
	Changed() <-chan struct{}
	Update() model.Update
	// Log returns nil for a session that the source does not have.
	Log(model.SessionKey) model.Log
}

// Live is a source that takes commands.
type Live interface {
	Source
	// Focus says which session is on screen. The zero key says that none is.
	Focus(model.SessionKey)
	Do(context.Context, model.Command) (model.Receipt, error)
	Choices(ctx context.Context, source string) (agents, environments []model.Choice, err error)
}

// Timeline is a source that can be shown at any of its moments.
type Timeline interface {
	Source
	Len() int
	Position() int
	Seek(moment int)
	Time(moment int) time.Time
	// Timeless reports whether the times only give an order.
	Timeless() bool
	// Stops lists, in order, the moments at which a session stopped.
	Stops() []int
}

// Desk remembers what the operator has seen, snoozed and ruled.
type Desk interface {
	Unseen(*model.Row) bool
	See(*model.Row)
	Snooze(item string, until time.Time)
	SnoozedUntil(item string) time.Time
	AddRule(Rule) error
	TakeProblem() string
}

// Options sets up the screens. The zero value works.
type Options struct {
	// Keys replaces the default bindings.
	Keys KeyMap
	// Theme is dark, light or none. Any other reads well on both backgrounds.
	Theme    string
	ReadOnly bool
	Mouse    bool
	// Title puts the inbox's count in the window title.
	Title bool
	// Silence is how long a running session may be quiet before the inbox lists it.
	Silence time.Duration
	// Filter is the board's filter to begin with.
	Filter string
	// Desk, if set, turns on snoozes, marks for unseen finishes, and drafted rules.
	Desk Desk
}

// Run shows a live board until the operator quits, a signal says to stop, or ctx ends.
func Run(ctx context.Context, source Live, options Options) error {
	return run(ctx, source, source, onTheBoard, options)
}

// Replay plays a timeline. Nothing can be sent from it.
func Replay(ctx context.Context, timeline Timeline, options Options) error {
	return run(ctx, timeline, root.NoCommander{}, player.New(onTheBoard, timeline), options)
}

// Drill runs a course, which then holds the results.
func Drill(ctx context.Context, course *Course, options Options) error {
	shift := training.NewShift(course.Shift, time.Now)
	return run(ctx, shift, shift, training.New(onTheBoard, course, shift), options)
}
