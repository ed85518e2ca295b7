package digest

import (
	"time"

	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// Turn runs from a request until the session stops for anything but an answer to a call.
type Turn struct {
	// Entry is its first entry, and Request the position of its first request, or -1.
	Entry, Request int
	Began, Ended   time.Time
	// State is Running until it is over. Stop is the reason as the wire gave it.
	State  model.State
	Stop   model.StopReason
	Cost   model.Amount
	Tokens model.Tokens

	interrupted, goalMissed bool
	// reported is set once the session has given its total cost in this turn.
	reported bool
}

// Took is zero for a turn that is not over, or has no times.
func (t Turn) Took() time.Duration { return between(t.Began, t.Ended) }

// Spent gives the turn's time and cost, as far as they are known.
func (t Turn) Spent() string {
	cost := "cost unknown"
	if t.Cost.Known {
		cost = t.Cost.Cents.String()
	} else if tokens := t.Tokens.In() + t.Tokens.Output; tokens > 0 {
		cost += ", " + humanize.Short(tokens) + " tokens"
	}
	if t.Took() == 0 {
		return cost
	}
	return humanize.Duration(t.Took()) + " · " + cost
}

// Ending says in words how the turn ended. It does not say finished: only the whole session can be that.
func (t Turn) Ending() string {
	switch {
	case t.State == model.Running:
		return "not over"
	case t.State == model.Finished:
		return "ended its turn"
	case t.goalMissed:
		return "goal not met"
	case t.State == model.Unknown && t.Stop == "":
		return "stopped, with no reason given"
	case t.State == model.Unknown:
		return "stop reason " + string(t.Stop)
	}
	return t.State.Words()
}

func between(from, to time.Time) time.Duration {
	if from.IsZero() || to.IsZero() {
		return 0
	}
	return max(0, to.Sub(from))
}

// openTurn returns the turn that is not over, or nil.
func (d *Digest) openTurn() *Turn {
	if last := len(d.Turns) - 1; last >= 0 && d.Turns[last].State == model.Running {
		return &d.Turns[last]
	}
	return nil
}

func (d *Digest) addToTurn(e model.Event, ofChild bool) {
	ownLog := d.Threads.own != ""
	kind, shown := d.kindOf(e, ofChild)
	isRequest := shown && kind == Request
	starts := isRequest || e.Type == model.SessionRunning || ownLog && e.Type == model.ThreadRunning
	if starts && d.openTurn() == nil {
		d.Turns = append(d.Turns, Turn{Entry: len(d.Entries), Request: -1, Began: e.At, State: model.Running})
	}
	turn := d.openTurn()
	switch {
	case turn == nil:
	case isRequest:
		turn.interrupted = false
		if turn.Request < 0 {
			turn.Request = d.To
		}
	case e.Type == model.UserInterrupt && !ofChild:
		turn.interrupted = true
	case e.Type == model.GoalGraded:
		turn.goalMissed = goalMissed(e)
	case e.Type == model.SessionTerminated || ownLog && e.Type == model.ThreadTerminated:
		d.endTurn(turn, e, model.Terminated)
	case e.Type == model.SessionIdle || ownLog && e.Type == model.ThreadIdle:
		d.takeIdle(turn, e)
	}
}

func goalMissed(grade model.Event) bool {
	result := grade.Field("result")
	return result == "failed" || result == "max_iterations_reached"
}

func (d *Digest) takeIdle(turn *Turn, e model.Event) {
	stop, _ := e.Stop()
	if stop == model.StopRequiresAction {
		return
	}
	turn.Stop = stop
	state := stateAfter(stop)
	switch {
	case state != model.Finished:
	case turn.interrupted:
		state = model.Interrupted
	case turn.goalMissed:
		state = model.Failed
	}
	d.endTurn(turn, e, state)
}

func (d *Digest) endTurn(turn *Turn, e model.Event, state model.State) {
	turn.State, turn.Ended = state, e.At
	d.addEntry(TurnEnd, len(d.Turns)-1)
	d.giveUpOnAllCalls()
	d.Usage.requests = 0
}

func stateAfter(stop model.StopReason) model.State {
	switch stop {
	case model.StopEndTurn:
		return model.Finished
	case model.StopRequiresAction:
		return model.NeedsAction
	case model.StopBudgetReached:
		return model.BudgetReached
	case model.StopRetriesExhausted:
		return model.Failed
	case model.StopRefusal:
		return model.Refused
	}
	return model.Unknown
}
