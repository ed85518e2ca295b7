package root

import (
	"time"

	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

// Mode is what differs between a live board, a replay and a drill.
type Mode interface {
	Limits() screen.Limits
	// Start returns a [screen.Replace] with the first screen, and whatever else begins then.
	Start(*Root) screen.Action
	// Now is the sessions' time at a time of the operator's.
	Now(wall time.Time) time.Time
	// Tick comes once a second, and Updated after each change to the rows.
	Tick()
	Updated() screen.Action

	// Banner leads the header. With alone set, it is the whole header.
	Banner() (banner []text.Span, alone bool)
	// Bar is a line above the footer's keys, or nil. ClickBar is a click on it.
	Bar(width int) *text.Line
	ClickBar(x int) screen.Action
	// Press sees each key before a screen that is not modal does. Hints names the keys that it takes.
	Press(screen.Key) (action screen.Action, taken bool)
	Hints() []screen.Hint
}

// Live is the mode of a live board. Other modes embed it, and replace what differs.
type Live struct {
	// First makes the first screen.
	First func(*Root) screen.Screen
}

// Limits is none.
func (Live) Limits() screen.Limits { return screen.Limits{} }

// Start shows the first screen.
func (l Live) Start(r *Root) screen.Action { return screen.Replace{Screen: l.First(r)} }

// Now is the operator's time.
func (Live) Now(wall time.Time) time.Time { return wall }

// Tick does nothing.
func (Live) Tick() {}

// Updated does nothing.
func (Live) Updated() screen.Action { return nil }

// Banner is none, so the header gives the product's name.
func (Live) Banner() ([]text.Span, bool) { return nil, false }

// Bar is none.
func (Live) Bar(int) *text.Line { return nil }

// ClickBar does nothing.
func (Live) ClickBar(int) screen.Action { return nil }

// Press takes no key.
func (Live) Press(screen.Key) (screen.Action, bool) { return nil, false }

// Hints is none.
func (Live) Hints() []screen.Hint { return nil }
