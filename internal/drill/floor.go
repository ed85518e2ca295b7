package drill

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

const (
	arrivalEvery = 3 * time.Second
	openingCalls = 3
	floorSource  = "drill"
)

// Floor is the busy board of the shift. Its sessions are made of events, which
// go through the reducer as live ones do. Nothing is executed.
type Floor struct {
	desks []*workplace
	// script holds the calls in the order in which they arrive.
	script  []scriptedCall
	arrived int
	nextAt  time.Time
	decided []decision
}

type workplace struct {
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
		f.desks = append(f.desks, &workplace{job: &jobs[i], id: fmt.Sprintf("sesn_drill%02d", i+1), cost: model.Cents(5 + random.IntN(90))})
	}
	return f
}

// Progress counts the calls that were decided, and all that there will be.
func (f *Floor) Progress() (decided, total int) { return len(f.decided), len(f.script) }

// Done reports whether every call has been decided.
func (f *Floor) Done() bool { return len(f.decided) == len(f.script) }

func (w *workplace) emit(now time.Time, kind model.Type, fields string) string {
	id := fmt.Sprintf("sevt_%s_%d", w.id[len("sesn_"):], len(w.log)+1)
	e, err := model.Decode(fmt.Appendf(nil, `{"id":%q,"type":%q,"processed_at":%q%s}`, id, kind, now.UTC().Format(time.RFC3339Nano), fields))
	if err == nil {
		w.log = append(w.log, w.reducer.Apply(e)...)
	}
	return id
}

func content(text string) string {
	return `,"content":[{"type":"text","text":` + safetext.Quote(text) + `}]`
}

// Advance lets in the calls that are due, and the next one at once if none waits.
func (f *Floor) Advance(now time.Time) {
	if f.nextAt.IsZero() {
		f.nextAt = now.Add(-(openingCalls - 1) * arrivalEvery)
		for _, w := range f.desks {
			w.reducer.Observe(model.Object{ID: w.id, Title: w.job.title, AgentName: "scripted", Scripted: true})
			w.emit(now, model.SessionRunning, "")
			w.emit(now, model.UserMessage, content(w.job.request))
			w.spend(now)
		}
	}
	for f.arrived < len(f.script) && (!now.Before(f.nextAt) || f.arrived == len(f.decided)) {
		call := &f.script[f.arrived]
		w := f.desks[call.job]
		if w.asked != nil {
			return
		}
		at := now.Add(time.Duration(f.arrived) * time.Microsecond)
		w.asked, w.opened = call, time.Time{}
		w.callID = w.emit(at, model.AgentToolUse, fmt.Sprintf(`,"name":%q,"evaluated_permission":"ask","input":%s`, call.tool, call.input))
		w.spend(at)
		w.emit(at, model.SessionIdle, fmt.Sprintf(`,"stop_reason":{"type":"requires_action","event_ids":[%q]}`, w.callID))
		f.arrived++
		if f.nextAt = f.nextAt.Add(arrivalEvery); f.nextAt.After(now.Add(arrivalEvery)) {
			f.nextAt = now.Add(arrivalEvery)
		}
	}
}

func (w *workplace) spend(now time.Time) {
	w.cost += 3
	w.emit(now, model.SessionUsage, fmt.Sprintf(`,"usage":{"list_cost":{"amount":"%d"}},"budget":{"max_list_cost":{"amount":"500"}}`, int64(w.cost)))
}

func (f *Floor) find(key model.SessionKey) *workplace {
	if i := slices.IndexFunc(f.desks, func(w *workplace) bool { return w.id == key.ID }); i >= 0 {
		return f.desks[i]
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
	id := w.emit(now, model.UserConfirmation, fmt.Sprintf(`,"tool_use_id":%q,"result":%q`, w.callID, cmd.Action))
	w.emit(now, model.SessionRunning, "")
	w.emit(now, model.AgentToolResult, fmt.Sprintf(`,"tool_use_id":%q`, w.callID)+content("(a drill: nothing was run)"))
	f.Advance(now)
	return model.Receipt{Session: cmd.Session, Event: id}, nil
}

// Rows returns the board.
func (f *Floor) Rows() []*model.Row {
	var rows []*model.Row
	for _, w := range f.desks {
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
