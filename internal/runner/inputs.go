package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/turn"
	"blaiseboard/model"
)

// input is a queued event with its number.
type input struct {
	wire.Event
	seq int64
}

// takeUrgentInput takes up the first answer or interrupt in the inbox.
func (d *turnDriver) takeUrgentInput() bool {
	record := &d.worker.record
	inbox := record.Inbox
	i := slices.IndexFunc(inbox, isUrgent)
	if i < 0 || record.End != "" {
		return false
	}
	from := i
	if inbox[i].Type == model.UserInterrupt && !record.AtCap() {
		from = 0
	}
	inputs := d.worker.loadInputs(inbox[from : i+1])
	switch {
	case inputs == nil:
	case inbox[i].Type == model.UserInterrupt:
		d.interrupt(inputs)
	default:
		d.answer(inputs[0])
	}
	return true
}

// interrupt stops the turn. Messages queued before the interrupt do not start a
// turn, since the work would then go on. The agent gets them with the next turn.
func (d *turnDriver) interrupt(inputs []input) {
	record := &d.worker.record
	capLifted := record.Stop == model.StopBudgetReached && !record.AtCap()
	// Work with no open turn gets one that is cut at once, so that it reads as interrupted.
	workWithNoTurn := !d.IsOpen() && (len(inputs) > 1 || capLifted || len(record.Background) > 0)
	d.worker.queueEdit(func(e *edit) {
		if workWithNoTurn {
			e.markRunning()
		}
		for _, in := range inputs {
			e.take(in)
		}
		if workWithNoTurn {
			e.goIdle(wire.Idle(model.StopEndTurn))
		}
		// Only the end of the agent stops what it left running.
		e.StopAgent = len(e.Background) > 0
	})
	d.do(d.Stop(turn.Interrupt))
}

func (d *turnDriver) answer(in input) {
	call := answeredCall(in.Event)
	waits := d.Awaits(call)
	d.worker.queueEdit(func(e *edit) {
		if waits {
			e.markRunning()
		}
		e.take(in)
		if waits {
			e.idleOrRun()
		}
	})
	// The agent acts on an answer only once the log shows that it was taken up.
	saved := d.worker.save()
	resultToCome := d.questions[call].Custom && in.Verdict() == model.Allow
	if saved && waits && !resultToCome {
		d.answered = in.Event
		d.do(d.Answer(call))
	}
}

// loadInputs returns nil if the worker has to stop.
func (w *writer) loadInputs(queued []store.Queued) []input {
	inputs := make([]input, len(queued))
	for i, q := range queued {
		inputs[i].seq = q.Seq
		if !w.retry(func() (err error) { inputs[i].Event, err = w.runner.event(w.ctx, w.id, q.Seq); return err }) {
			return nil
		}
	}
	return inputs
}

func (r *Runner) event(ctx context.Context, id string, seq int64) (wire.Event, error) {
	events, err := r.decodedEvents(ctx, id, store.EventQuery{After: seq - 1, Before: seq + 1, Superseded: true, Limit: 1})
	if err != nil {
		return wire.Event{}, err
	}
	if len(events) == 0 {
		return wire.Event{}, fmt.Errorf("event %d is missing from the store", seq)
	}
	return events[0], nil
}

func (r *Runner) decodedEvents(ctx context.Context, id string, query store.EventQuery) ([]wire.Event, error) {
	stored, _, err := r.store.Events(ctx, id, query)
	events := make([]wire.Event, len(stored))
	for i := 0; i < len(stored) && err == nil; i++ {
		err = json.Unmarshal(stored[i].Body, &events[i])
	}
	return events, err
}
