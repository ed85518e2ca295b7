package logfile

import (
	"slices"
	"time"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/model"
)

// convincing is how far rises must outnumber falls before a log is taken to be oldest first.
const convincing = 8

// order turns round a history that was saved newest first. It goes by the
// trend of the times and never sorts by them, as they tie.
type order struct {
	store  eventlog.Store
	held   []eventlog.Entry
	last   time.Time
	trend  int
	rising bool
}

func (o *order) add(e model.Event, emit func(model.Event)) {
	if e.Type.IsPreview() {
		return
	}
	if o.rising {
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
	if o.trend >= convincing {
		o.flush(emit)
		o.rising = true
	}
}

func (o *order) holds() bool { return len(o.held) > 0 }

// flush ends one session's events.
func (o *order) flush(emit func(model.Event)) {
	if o.trend < 0 {
		slices.Reverse(o.held)
	}
	for _, entry := range o.held {
		emit(o.store.Event(entry))
	}
	o.held, o.last, o.trend, o.rising = nil, time.Time{}, 0, false
}

func (o *order) close() { o.store.Close() }
