package digest

import (
	"time"

	"blaiseboard/model"
)

// Activity is what a session spends a stretch of time on.
type Activity int

// The activities.
const (
	InModel Activity = iota
	InTools
	// OnPerson is waiting for a verdict.
	OnPerson
	// Unmarked is time in a turn that no event accounts for. In a log that does not mark requests, it holds the model's.
	Unmarked
	BetweenTurns
	activities
)

// Usage is where a session's time and money went.
type Usage struct {
	// Cost is the running total in cents, and Context the size of each request of the session's own thread.
	Cost, Context []Point
	// ContextLimit is the size of the window, where the agent says it.
	ContextLimit int64
	Tokens       model.TokenCount
	// Time gives each moment to one activity, however many threads were at work.
	Time [activities]time.Duration
	// First and Last are the times of the first and the newest event.
	First, Last time.Time

	// requests counts those to the model that are under way.
	requests int
}

// Point is a value at a time, in Unix nanoseconds. In a log without times it is at a position.
type Point struct{ At, Value int64 }

func (u *Usage) passTime(now time.Time, on Activity) {
	if !now.After(u.Last) {
		return
	}
	if u.First.IsZero() {
		u.First = now
	}
	u.Time[on] += between(u.Last, now)
	u.Last = now
}

func (d *Digest) activity() Activity {
	switch {
	case len(d.calls.open) > d.calls.asking:
		return InTools
	case d.Usage.requests > 0:
		return InModel
	case d.calls.asking > 0:
		return OnPerson
	case d.openTurn() != nil:
		return Unmarked
	}
	return BetweenTurns
}

// Axis returns the ends of the axis that points lie on.
func (d *Digest) Axis() (from, to int64) {
	if d.Usage.Last.IsZero() {
		return int64(d.From), int64(d.To)
	}
	return d.Usage.First.UnixNano(), d.Usage.Last.UnixNano()
}

func (d *Digest) point(value int64) Point {
	_, now := d.Axis()
	return Point{At: now, Value: value}
}

func (d *Digest) addUsage(e model.Event, ofChild bool) {
	u := &d.Usage
	switch e.Type {
	case model.ModelRequestStart:
		u.requests++
	case model.ModelRequestEnd:
		u.requests = max(0, u.requests-1)
		d.addRequest(e, ofChild)
	case model.RunnerContext:
		use := e.ContextUse()
		u.Context, u.ContextLimit = append(u.Context, d.point(use.Used)), use.Size
	case model.SessionUsage:
		u.Tokens.AddUsage(e)
		d.addCost(e.Cost())
	default:
	}
}

func (d *Digest) addRequest(e model.Event, ofChild bool) {
	u, tokens := &d.Usage, e.Tokens()
	u.Tokens.AddRequest(tokens)
	if len(d.Turns) > 0 {
		d.Turns[len(d.Turns)-1].Tokens.Add(tokens)
	}
	if ofChild {
		d.Threads.Find(e.Thread).Tokens.Add(tokens)
		return
	}
	d.Threads.Main.Tokens.Add(tokens)
	if tokens.In() > 0 && u.ContextLimit == 0 {
		u.Context = append(u.Context, d.point(tokens.In()))
	}
}

// addCost gives the newest turn what the total has grown by.
func (d *Digest) addCost(total model.Amount) {
	if !total.Known {
		return
	}
	u := &d.Usage
	var before model.Cents
	if len(u.Cost) > 0 {
		before = model.Cents(u.Cost[len(u.Cost)-1].Value)
	}
	u.Cost = append(u.Cost, d.point(int64(total.Cents)))
	if len(d.Turns) == 0 {
		return
	}
	turn := &d.Turns[len(d.Turns)-1]
	// The first total is one turn's only where the log holds the session's very first turn.
	firstTurn := d.From == 0 && len(d.Turns) == 1 && turn.Request >= 0
	if firstTurn || turn.Cost.Known || len(u.Cost) > 1 && d.costWasKnownBefore() {
		turn.Cost = model.Amount{Cents: turn.Cost.Cents + max(0, total.Cents-before), Known: true}
	}
	turn.reported = true
}

// costWasKnownBefore reports whether the total was given in the turn before the newest.
func (d *Digest) costWasKnownBefore() bool {
	return len(d.Turns) > 1 && d.Turns[len(d.Turns)-2].reported
}
