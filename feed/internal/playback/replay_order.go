package playback

import (
	"cmp"
	"math"
	"slices"
	"time"

	"blaiseboard/model"
)

// moment is one step of one session, on the replay's clock.
type moment struct {
	at         int64
	tape, step int32
}

// order puts the steps that have been read on one clock. The step on show stays on show. The lock is held.
func (r *Replay) order() {
	onShow := r.stepOnShow()
	moments, start := r.moments()
	stepOf := func(m moment) *step { return &r.sessions[m.tape].steps[m.step] }
	if len(r.sessions) > 1 {
		slices.SortFunc(moments, func(a, b moment) int {
			if a.at != b.at {
				return cmp.Compare(a.at, b.at)
			}
			return cmp.Compare(stepOf(a).sequence, stepOf(b).sequence)
		})
	}
	for _, t := range r.sessions {
		t.ordered, t.stops = len(t.steps), nil
	}
	r.times, r.stops = make([]int64, len(moments)), nil
	for i, m := range moments {
		s, t := stepOf(m), r.sessions[m.tape]
		s.moment, r.times[i] = int32(i), m.at
		if s.stop {
			r.stops, t.stops = append(r.stops, i), append(t.stops, i)
		}
		// A recording's first list takes a few milliseconds to write down.
		if m.at == start || s.unread && m.at-start < int64(100*time.Millisecond) {
			r.opening = i
		}
	}
	// Sessions from an agent's own directory are months apart, so the first moment would show only one.
	isOwn := func(t *tape) bool {
		return len(t.steps) == 0 || t.journal.Summary(0).Abilities.Can(model.RecordEveryStop)
	}
	if len(r.sessions) > 1 && !slices.ContainsFunc(r.sessions, isOwn) {
		r.opening = len(moments) - 1
	}
	r.position = r.opening
	if onShow != nil {
		r.position = int(onShow.moment)
	}
	r.wakeReader()
}

// stepOnShow is nil until there is an order.
func (r *Replay) stepOnShow() *step {
	for _, t := range r.sessions {
		if n := t.through(r.position); n > 0 && int(t.steps[n-1].moment) == r.position {
			return &t.steps[n-1]
		}
	}
	return nil
}

// moments gives every step a time, and returns the earliest. A log without times gets a step a second.
func (r *Replay) moments() (moments []moment, start int64) {
	start = math.MaxInt64
	for _, t := range r.sessions {
		if first := t.firstTime(); first != untimed {
			start = min(start, first)
		}
	}
	r.timeless = start == math.MaxInt64
	if r.timeless {
		start = 0
	}
	moments = make([]moment, 0, r.steps)
	for n, t := range r.sessions {
		first := t.firstTime()
		for i := range t.steps {
			at := max(t.steps[i].at, first)
			if at == untimed {
				at = start + int64(i)*int64(time.Second)
			}
			moments = append(moments, moment{at: at, tape: int32(n), step: int32(i)})
		}
	}
	return moments, start
}
