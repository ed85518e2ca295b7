package digest

import (
	"time"

	"blaiseboard/internal/facts"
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
	u.Time[on] += facts.Between(u.Last, now)
	u.Last = now
}

func (d *Digest) activity() Activity {
	switch running, asking := d.OpenCalls(); {
	case running > 0:
		return InTools
	case d.Usage.requests > 0:
		return InModel
	case asking > 0:
		return OnPerson
	case d.InTurn():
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

func (d *Digest) addUsage(e model.Event, position int) {
	u := &d.Usage
	point := func(value int64) Point {
		if u.Last.IsZero() {
			return Point{At: int64(position), Value: value}
		}
		return Point{At: u.Last.UnixNano(), Value: value}
	}
	switch e.Type {
	case model.ModelRequestStart:
		u.requests++
	case model.ModelRequestEnd:
		u.requests = max(0, u.requests-1)
		if read := e.Tokens().In(); read > 0 && u.ContextLimit == 0 && !d.Threads.IsChild(e.Thread) {
			u.Context = append(u.Context, point(read))
		}
	case model.RunnerContext:
		use := e.ContextUse()
		u.Context, u.ContextLimit = append(u.Context, point(use.Used)), use.Size
	case model.SessionUsage:
		if total := e.Usage().Cost; total.Known {
			u.Cost = append(u.Cost, point(int64(total.Cents)))
		}
	default:
	}
}
