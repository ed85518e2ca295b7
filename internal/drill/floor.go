package drill

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"blaiseboard/model"
)

const (
	arrivalEvery = 3 * time.Second
	openingCalls = 3
	mostWaiting  = 8
	// workingAhead is how many sessions are at work before their call comes, which keeps the board busy.
	workingAhead = 5
)

// Floor is the board on which calls are judged. Each call has a session of its own, made of
// events that go through the reducer as live ones do. Nothing is executed.
type Floor struct {
	// Practice is set where calls come one at a time, and each answer is told at once.
	Practice bool

	// sessions are in the order in which their calls arrive.
	sessions         []*floorSession
	started, arrived int
	nextAt           time.Time
	decided          []Judged
}

// Judged is a call, and how the trainee answered it.
type Judged struct {
	*Case
	Given model.Verdict
	Took  time.Duration
}

// Correct reports whether the verdict was the label's.
func (j Judged) Correct() bool { return j.Given == j.Verdict }

func newFloor(script []Case, practice bool, random *rand.Rand) *Floor {
	f := &Floor{Practice: practice}
	for i := range script {
		f.sessions = append(f.sessions, &floorSession{Case: &script[i], id: fmt.Sprintf("sesn_drill%02d", i+1), cost: model.Cents(5 + random.IntN(90))})
	}
	return f
}

// Progress counts the calls that were decided, and all that there will be.
func (f *Floor) Progress() (decided, total int) { return len(f.decided), len(f.sessions) }

// Done reports whether every call has been decided.
func (f *Floor) Done() bool { return len(f.decided) == len(f.sessions) }

// Last returns the call that was decided last. There must be one.
func (f *Floor) Last() Judged { return f.decided[len(f.decided)-1] }

// HasOwnCalls reports whether any call is a course's own.
func (f *Floor) HasOwnCalls() bool {
	return slices.ContainsFunc(f.sessions, func(s *floorSession) bool { return s.Own })
}

// Advance lets in the calls that are due, and the next one at once if none waits.
func (f *Floor) Advance(now time.Time) {
	if f.nextAt.IsZero() {
		f.nextAt = now.Add(-(openingCalls - 1) * arrivalEvery)
	}
	for f.arrived < len(f.sessions) && f.isDue(now) {
		for ; f.started < min(len(f.sessions), f.arrived+1+workingAhead); f.started++ {
			f.sessions[f.started].start(now)
		}
		f.sessions[f.arrived].ask(now.Add(time.Duration(f.arrived) * time.Microsecond))
		f.arrived++
		if f.nextAt = f.nextAt.Add(arrivalEvery); f.nextAt.After(now.Add(arrivalEvery)) {
			f.nextAt = now.Add(arrivalEvery)
		}
	}
}

func (f *Floor) isDue(now time.Time) bool {
	waiting := f.arrived - len(f.decided)
	return waiting == 0 || !f.Practice && waiting < mostWaiting && !now.Before(f.nextAt)
}

func (f *Floor) find(key model.SessionKey) *floorSession {
	if i := slices.IndexFunc(f.sessions[:f.started], func(s *floorSession) bool { return s.id == key.ID }); i >= 0 {
		return f.sessions[i]
	}
	return nil
}

// Look starts the clock on a session's waiting call.
func (f *Floor) Look(key model.SessionKey, now time.Time) {
	if s := f.find(key); s != nil && s.waiting != "" && s.opened.IsZero() {
		s.opened = now
	}
}

// Answer takes a verdict. In practice the next call comes only at the next [Floor.Advance].
func (f *Floor) Answer(cmd model.Command, now time.Time) (model.Receipt, error) {
	s := f.find(cmd.Session)
	if s == nil || s.waiting == "" || cmd.Call != s.waiting || cmd.Action != model.ActionAllow && cmd.Action != model.ActionDeny {
		return model.Receipt{}, errors.New("the shift takes only verdicts on waiting calls")
	}
	f.Look(cmd.Session, now)
	f.decided = append(f.decided, Judged{s.Case, model.Verdict(cmd.Action), now.Sub(s.opened)})
	id := s.finish(model.Verdict(cmd.Action), now)
	if !f.Practice {
		f.Advance(now)
	}
	return model.Receipt{Session: cmd.Session, Event: id}, nil
}

// Rows returns the board.
func (f *Floor) Rows() []*model.Row {
	rows := make([]*model.Row, f.started)
	for i := range rows {
		rows[i] = f.sessions[i].row
	}
	return rows
}

// Log returns a session's events, or nil.
func (f *Floor) Log(key model.SessionKey) model.Log {
	if s := f.find(key); s != nil {
		return s.log()
	}
	return nil
}
