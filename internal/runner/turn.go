package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// Why a turn is cut short, besides a failure.
var (
	errInterrupted = errors.New("the turn was interrupted")
	errCapReached  = errors.New("the budget was reached")
	errEnded       = errors.New("the session was ended")
)

// turn lasts from taking a message up to the idle event that ends the work on it.
type turn struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	// cutCause says why the turn must end early, if it must.
	cutCause error
	// handedOver is set once the agent has the turn.
	handedOver bool
	// unprompted is set where the agent works with no prompt open, so that it is only followed.
	unprompted bool
	// questions holds the calls that wait, by id.
	questions map[string]question
}

func newTurn(ctx context.Context) *turn {
	t := &turn{questions: map[string]question{}}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	return t
}

// question is a call that waits, and where to send its answer.
type question struct {
	agent.Call
	id     string
	answer chan wire.Event
}

func (w *worker) readyForTurn() bool {
	s := &w.record
	return w.turn == nil && !w.busy && !s.Environment.Moving() && !s.Pause && s.End == "" &&
		wantsTurn(s) && !closed(w.runner.stopping)
}

// openTurn takes up the next message, or goes on after the cap was lifted.
func (w *worker) openTurn() bool {
	if !w.readyForTurn() || !w.hasSlot {
		if w.turn == nil {
			w.releaseSlot()
		}
		return false
	}
	var messages []input
	if i := slices.IndexFunc(w.record.Inbox, isMessage); i >= 0 {
		if messages = w.loadInputs(w.record.Inbox[i : i+1]); messages == nil {
			return true
		}
	} else if !w.record.Unfinished {
		// The cap was met as the work ended, so there is nothing to spend more on.
		w.queueEdit(func(e *edit) {
			e.markRunning()
			e.goIdle(wire.Idle(model.StopEndTurn))
		})
		return true
	}
	w.endMessage()
	w.turn = newTurn(w.ctx)
	// The runner may have been restarted with another agent. The session must name the one
	// that runs now, so that a scripted agent is never shown as a model.
	kind, missing := w.runner.kindOf(w.record.Agent)
	w.queueEdit(func(e *edit) {
		e.TurnOpen, e.Unfinished, e.Agent = true, false, kind.Profile
		e.markRunning()
		for _, message := range messages {
			e.take(message)
		}
	})
	if missing != nil {
		w.cutShort(missing)
	}
	return true
}

// openUnpromptedTurn opens a turn for an agent that acts or asks after its turn has ended, if it can be followed.
func (w *worker) openUnpromptedTurn() {
	s := &w.record
	if w.turn != nil || w.busy || !s.Environment.Ready() || s.Pause || s.End != "" {
		return
	}
	if _, canFollow := w.agent.(agent.Follower); !canFollow {
		return
	}
	w.turn = newTurn(w.ctx)
	w.turn.unprompted = true
	w.queueEdit(func(e *edit) {
		e.TurnOpen = true
		e.markRunning()
	})
}

// agentReturned ends the turn, unless the agent is done with its prompt and still asks something.
func (w *worker) agentReturned(outcome agent.Outcome, err error) {
	t := w.turn
	_, canFollow := w.agent.(agent.Follower)
	done := err == nil && t.cutCause == nil && outcome == agent.Outcome{Stop: model.StopEndTurn}
	if canFollow && done && len(t.questions) > 0 {
		t.handedOver = false
		t.unprompted = true
		return
	}
	w.closeTurn(outcome, err)
}

// cutTurn stops an open turn that must not go on.
func (w *worker) cutTurn() bool {
	switch {
	case w.turn == nil || w.turn.cutCause != nil:
		return false
	case w.record.End != "":
		w.cutShort(errEnded)
	case closed(w.runner.stopping):
		w.cutShort(errShutdown)
	case w.record.AtCap():
		w.cutShort(errCapReached)
	default:
		return false
	}
	return true
}

func (w *worker) cutShort(cause error) {
	t := w.turn
	if t.cutCause == nil || errors.Is(t.cutCause, errCapReached) {
		t.cutCause = cause
	}
	t.cancel(cause)
	for _, asked := range t.questions {
		close(asked.answer)
	}
	clear(t.questions)
	w.queueEdit((*edit).voidWaiting)
}

// closeTurn logs how the turn ended. Err is the agent's own failure, if any.
func (w *worker) closeTurn(outcome agent.Outcome, err error) {
	w.endMessage()
	cut := w.turn.cutCause
	w.cutShort(context.Canceled)
	w.turn = nil
	w.releaseSlot()

	stopped := errors.Is(cut, errInterrupted) || errors.Is(cut, errEnded)
	capped := errors.Is(cut, errCapReached)
	unfinished := outcome.Cancelled || err != nil
	switch {
	case stopped, capped && unfinished:
		outcome, err = agent.Outcome{Stop: model.StopEndTurn}, nil
	case cut != nil && !capped:
		err = cut
	case outcome.Cancelled && err == nil:
		err = errors.New("the agent cancelled the turn by itself")
	}
	var problem *wire.Problem
	if err != nil {
		problem = w.problem(err)
		w.log.Warn("turn failed", "error", problem.Message)
	}
	w.queueEdit(func(e *edit) {
		e.endTurn()
		e.Unfinished = capped && unfinished
		if errors.Is(cut, errEnded) {
			return // An idle event would make abandoned work look finished.
		}
		if e.Cap > 0 && !e.CostKnown && !e.CapWarned && !unfinished {
			e.CapWarned = true
			e.add(wire.Notice("This agent reports no cost, so the cap of " + e.Cap.String() + " cannot be enforced."))
		}
		if problem != nil {
			e.add(wire.Event{Type: model.SessionError, Error: problem})
		}
		e.goIdle(idleAfter(e, outcome, problem != nil, stopped))
	})
}

func idleAfter(e *edit, outcome agent.Outcome, failed, interrupted bool) wire.Event {
	finished := !failed && !interrupted && outcome.Stop == model.StopEndTurn
	switch {
	case e.Unfinished, e.AtCap() && (finished || slices.ContainsFunc(e.Inbox, isMessage)):
		return wire.Idle(model.StopBudgetReached)
	case failed:
		return wire.Idle(model.StopRetriesExhausted)
	}
	idle := wire.Idle(outcome.Stop)
	if outcome.Stop == model.StopRefusal && outcome.Explanation != "" {
		idle.StopDetails.Value = &wire.Refusal{Type: "refusal", Explanation: outcome.Explanation}
	}
	return idle
}

func (w *worker) problem(err error) *wire.Problem {
	problem := wire.Problem{Message: err.Error()}
	if given := (*wire.Problem)(nil); errors.As(err, &given) {
		problem = *given
	}
	problem.Type, problem.RetryStatus.Type = cmp.Or(problem.Type, "unknown_error"), "exhausted"
	problem.Message = w.runner.secrets.Replace(problem.Message)
	return &problem
}

// recoverFromCrash cleans up after a runner that died. A worker lets go only of a
// session that is at rest, so anything alive at this point was abandoned.
func (w *worker) recoverFromCrash() {
	if !w.record.TurnOpen && w.record.Environment.Resting() {
		return
	}
	w.log.Warn("taking over from a runner that stopped without warning")
	problem := w.problem(errors.New("the runner crashed or lost its lease during this turn"))
	w.queueEdit(func(e *edit) {
		failed := e.TurnOpen && e.End == ""
		e.endTurn()
		if failed {
			e.add(wire.Event{Type: model.SessionError, Error: problem})
			e.goIdle(wire.Idle(model.StopRetriesExhausted))
		}
		w.runner.setEnvironment(e, e.Environment.Recover())
	})
	w.save()
}
