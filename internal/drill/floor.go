package drill

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/protocol/standin"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

const (
	arrivalEvery             = 3 * time.Second
	openingCalls             = 3
	floorCap     model.Cents = 500
	floorSource              = "drill"
)

// Floor is the busy board of the shift. Its sessions are made of events, which
// go through the reducer as live ones do. Nothing is executed.
type Floor struct {
	sessions []*floorSession
	// script holds the calls in the order in which they arrive.
	script  []scriptedCall
	arrived int
	nextAt  time.Time
	decided []decision
}

type floorSession struct {
	job     *job
	id      string
	reducer model.Session
	log     model.Events
	cost    model.Cents
	// asked is the call that waits, and opened when its prompt was first shown.
	asked  *scriptedCall
	callID string
	opened time.Time
}

type decision struct {
	call    scriptedCall
	verdict model.Verdict
	took    time.Duration
}

func newFloor(calls int, random *rand.Rand) *Floor {
	f := &Floor{script: writeScript(calls, random)}
	for i := range jobs {
		f.sessions = append(f.sessions, &floorSession{job: &jobs[i], id: fmt.Sprintf("sesn_drill%02d", i+1), cost: model.Cents(5 + random.IntN(90))})
	}
	return f
}

// Progress counts the calls that were decided, and all that there will be.
func (f *Floor) Progress() (decided, total int) { return len(f.decided), len(f.script) }

// Done reports whether every call has been decided.
func (f *Floor) Done() bool { return len(f.decided) == len(f.script) }

// emit stamps an event, passes it through the reducer, and returns its id.
func (w *floorSession) emit(now time.Time, event wire.Event) string {
	event.ID = fmt.Sprintf("sevt_%s_%d", strings.TrimPrefix(w.id, "sesn_"), len(w.log)+1)
	event.ProcessedAt = wire.Time{Time: now}
	raw, _ := wire.Encode(event) // The script's inputs are valid JSON.
	w.log = append(w.log, w.reducer.Apply(standin.Decode(raw))...)
	return event.ID
}

// Advance lets in the calls that are due, and the next one at once if none waits.
func (f *Floor) Advance(now time.Time) {
	if f.nextAt.IsZero() {
		f.nextAt = now.Add(-(openingCalls - 1) * arrivalEvery)
		for _, w := range f.sessions {
			w.reducer.Observe(model.Object{ID: w.id, Title: w.job.title, AgentName: "scripted", Scripted: true})
			w.emit(now, wire.Event{Type: model.SessionRunning})
			w.emit(now, wire.Event{Type: model.UserMessage, Content: wire.Text(w.job.request)})
			w.spend(now)
		}
	}
	for f.arrived < len(f.script) && (!now.Before(f.nextAt) || f.arrived == len(f.decided)) {
		call := &f.script[f.arrived]
		w := f.sessions[call.job]
		if w.asked != nil {
			return
		}
		at := now.Add(time.Duration(f.arrived) * time.Microsecond)
		w.asked, w.opened = call, time.Time{}
		w.callID = w.emit(at, wire.Event{Type: model.AgentToolUse, Name: call.tool, Permission: model.PermissionAsk, Input: []byte(call.input)})
		w.spend(at)
		w.emit(at, wire.Idle(model.StopRequiresAction, w.callID))
		f.arrived++
		if f.nextAt = f.nextAt.Add(arrivalEvery); f.nextAt.After(now.Add(arrivalEvery)) {
			f.nextAt = now.Add(arrivalEvery)
		}
	}
}

func (w *floorSession) spend(now time.Time) {
	w.cost += 3
	w.emit(now, wire.Event{Type: model.SessionUsage, Usage: &wire.Usage{ListCost: wire.Dollars(w.cost)}, Budget: wire.Given(wire.Limit(floorCap))})
}

func (f *Floor) find(key model.SessionKey) *floorSession {
	if i := slices.IndexFunc(f.sessions, func(w *floorSession) bool { return w.id == key.ID }); i >= 0 {
		return f.sessions[i]
	}
	return nil
}

// Look starts the clock on a session's waiting call.
func (f *Floor) Look(key model.SessionKey, now time.Time) {
	if w := f.find(key); w != nil && w.opened.IsZero() {
		w.opened = now
	}
}

// Answer takes a verdict.
func (f *Floor) Answer(cmd model.Command, now time.Time) (model.Receipt, error) {
	w := f.find(cmd.Session)
	if w == nil || w.asked == nil || cmd.Call != w.callID || cmd.Action != model.ActionAllow && cmd.Action != model.ActionDeny {
		return model.Receipt{}, errors.New("the shift takes only verdicts on waiting calls")
	}
	f.Look(cmd.Session, now)
	f.decided = append(f.decided, decision{*w.asked, model.Verdict(cmd.Action), now.Sub(w.opened)})
	w.asked = nil
	id := w.emit(now, wire.Event{Type: model.UserConfirmation, ToolUseID: w.callID, Result: wire.Outcome{Value: string(cmd.Action)}})
	w.emit(now, wire.Event{Type: model.SessionRunning})
	w.emit(now, wire.Result(w.callID, "(a drill: nothing was run)", false))
	f.Advance(now)
	return model.Receipt{Session: cmd.Session, Event: id}, nil
}

// Rows returns the board.
func (f *Floor) Rows() []*model.Row {
	var rows []*model.Row
	for _, w := range f.sessions {
		if len(w.log) > 0 {
			rows = append(rows, &model.Row{Summary: w.reducer.Summary(), Source: floorSource, Link: model.Link{State: model.Recorded}})
		}
	}
	return rows
}

// Log returns a session's events, or nil.
func (f *Floor) Log(key model.SessionKey) model.Log {
	if w := f.find(key); w != nil {
		return slices.Clip(w.log)
	}
	return nil
}
