// Package turn decides how a session's turn goes, from taking a message up to the idle event
// that ends the work on it. It is pure: the caller says what happened, and carries out
// the effects that it gets back. Its specification is testdata/scripts.txt.
package turn

import (
	"errors"
	"slices"
)

// Phase is how far a turn has got.
type Phase int

// The phases.
const (
	// Closed means that no turn is open.
	Closed Phase = iota
	// ToPrompt is a turn whose message waits for the environment and the agent.
	ToPrompt
	// ToFollow is a turn in which the agent already works, with no prompt open.
	ToFollow
	// WithAgent is a turn that the agent has, until it returns.
	WithAgent
)

// Cut says why a turn must end early.
type Cut int

// The cuts. The first one stands, except that any other replaces AtCap.
const (
	NotCut Cut = iota
	AtCap
	Interrupt
	SessionEnd
	Failure
)

// Turn is the state of a session's turn. The zero value is closed.
type Turn struct {
	phase Phase
	cut   Cut
	// cause explains a Failure.
	cause error
	// waiting holds the calls that can still be answered.
	waiting []string
	// restarts counts the agents that were found dead with this turn's message.
	restarts int
}

// Phase says how far the turn has got.
func (t *Turn) Phase() Phase { return t.phase }

// IsOpen reports whether there is a turn.
func (t *Turn) IsOpen() bool { return t.phase != Closed }

// GoesOn reports whether there is a turn, and nothing has cut it.
func (t *Turn) GoesOn() bool { return t.IsOpen() && t.cut == NotCut }

// Awaits reports whether a call can still be answered.
func (t *Turn) Awaits(call string) bool { return slices.Contains(t.waiting, call) }

// Start opens a turn for a message.
func (t *Turn) Start() []Effect { return t.open(ToPrompt) }

// Follow opens a turn for an agent that acts or asks after its turn has ended.
func (t *Turn) Follow() []Effect { return t.open(ToFollow) }

func (t *Turn) open(phase Phase) []Effect {
	if t.IsOpen() {
		return nil
	}
	t.phase = phase
	return []Effect{{Do: Open}}
}

// Ask puts calls to the operator. With no turn to wait in, nobody could answer, so they are refused.
func (t *Turn) Ask(calls ...string) []Effect {
	if !t.GoesOn() {
		return []Effect{{Do: Refuse, Calls: calls}}
	}
	t.waiting = append(t.waiting, calls...)
	return []Effect{{Do: Await, Calls: calls}}
}

// Answer hands the agent the last answer that a call needs.
func (t *Turn) Answer(call string) []Effect { return t.stopWaiting(call, Deliver) }

// Withdraw ends the wait for a call that got a result without an answer.
func (t *Turn) Withdraw(call string) []Effect { return t.stopWaiting(call, Withdraw) }

func (t *Turn) stopWaiting(call string, do Action) []Effect {
	i := slices.Index(t.waiting, call)
	if i < 0 {
		return nil
	}
	t.waiting = slices.Delete(t.waiting, i, i+1)
	return []Effect{{Do: do, Calls: []string{call}}}
}

// Stop cuts the turn short. It stays open until the agent, or a hook, has let go of it.
func (t *Turn) Stop(cut Cut) []Effect { return t.stop(cut, nil) }

// Fail is Stop for something that went wrong around the agent.
func (t *Turn) Fail(cause error) []Effect { return t.stop(Failure, cause) }

func (t *Turn) stop(cut Cut, cause error) []Effect {
	if !t.IsOpen() {
		return nil
	}
	wasCut := t.cut != NotCut
	if !wasCut || t.cut == AtCap {
		t.cut = cut
		t.cause = cause
	}
	if wasCut {
		return nil
	}
	return []Effect{t.cancel()}
}

func (t *Turn) cancel() Effect {
	voided := t.waiting
	t.waiting = nil
	return Effect{Do: Cancel, Calls: voided}
}

// HandOver gives the turn to the agent, once the environment has stopped moving.
func (t *Turn) HandOver(hasAgent bool) []Effect {
	switch {
	case t.phase == Closed || t.phase == WithAgent:
		return nil
	case t.phase == ToFollow && hasAgent:
		// Even a turn that is cut is handed over, so that the agent is told to stop.
		t.phase = WithAgent
		return []Effect{{Do: Follow}}
	case t.cut != NotCut:
		return t.close(Result{Stop: Cancelled})
	case t.phase == ToFollow:
		return t.close(Result{Stop: Broke, Err: errors.New("the agent stopped in the middle of its work")})
	}
	t.phase = WithAgent
	return []Effect{{Do: Prompt}}
}

// Return takes the turn back from the agent. An agent that can be followed may still have calls waiting.
func (t *Turn) Return(result Result, canFollow bool) []Effect {
	switch {
	case t.phase != WithAgent:
		return nil
	case t.GoesOn() && result.Stop == Done && canFollow && len(t.waiting) > 0:
		t.phase = ToFollow
		return nil
	case t.GoesOn() && result.Stop == FoundDead && t.restarts == 0:
		t.restarts++
		t.phase = ToPrompt
		return nil
	}
	return t.close(result)
}

func (t *Turn) close(result Result) []Effect {
	effects := []Effect{t.cancel(), {Do: Close, Ending: endingOf(t.cut, t.cause, result)}}
	*t = Turn{}
	return effects
}
