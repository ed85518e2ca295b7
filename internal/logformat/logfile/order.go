package logfile

import (
	"slices"
	"time"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/model"
)

// risesNeeded is how far rises must outnumber falls before a log is taken to be oldest first.
const risesNeeded = 8

// reorderer reverses a history that was saved newest first. It goes by the
// trend of the times and never sorts by them, since several events can have the same time.
type reorderer struct {
	store       eventlog.Store
	held        []eventlog.Entry
	last        time.Time
	trend       int
	oldestFirst bool
}

func (o *reorderer) add(e model.Event, emit func(model.Event)) {
	if e.Type.IsPreview() {
		return
	}
	if o.oldestFirst {
		emit(e)
		return
	}
	o.held = append(o.held, o.store.Keep(e))
	if !e.At.IsZero() {
		if !o.last.IsZero() {
			o.trend += e.At.Compare(o.last)
		}
		o.last = e.At
	}
	if o.trend >= risesNeeded {
		o.flush(emit)
		o.oldestFirst = true
	}
}

func (o *reorderer) hasEvents() bool { return len(o.held) > 0 }

// flush emits the events held back, oldest first, and starts again for the next session.
func (o *reorderer) flush(emit func(model.Event)) {
	if o.trend < 0 {
		slices.Reverse(o.held)
	}
	for _, entry := range o.held {
		emit(o.store.Event(entry))
	}
	o.held, o.last, o.trend, o.oldestFirst = nil, time.Time{}, 0, false
}

func (o *reorderer) close() { o.store.Close() }
