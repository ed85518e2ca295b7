package model

import (
	"bytes"
	"slices"
	"time"
)

// heldInputs are the inputs that the platform has accepted and not taken up.
// They have no place in the history yet, and some servers never give them one.
type heldInputs struct {
	inputs ordered[heldInput]
	// fresh counts the messages that will start a turn. A message that was queued when
	// the retries ran out will not: it stays queued until someone resumes the session.
	fresh int
	// messages counts every queued message, fresh or not.
	messages int
	// failures counts the times that the retries ran out.
	failures int
	// turns counts the times that the session began to run.
	turns int
	// unmatched holds the answers whose calls were not waiting when they came.
	unmatched []Event
	// interrupt is the id of one that came in the middle of this turn, or of the last.
	interrupt string
	// cut is set once that turn has ended with the interrupt still queued.
	cut bool
	// cuts holds the last few such turns. It is only replaced, so that forks may share it.
	cuts []CutTurn
}

// CutTurn is a turn that ended while an interrupt of it was only queued, and still is.
type CutTurn struct {
	Interrupt string
	Ended     time.Time
}

type heldInput struct {
	Event
	// failures and turns are those counts at its arrival.
	failures, turns int
	// spent is set for a message whose turn an interrupt cut short.
	spent bool
	// gist is the start of a message's text.
	gist string
}

func (h *heldInputs) clone() heldInputs {
	c := *h
	c.inputs, c.unmatched = h.inputs.clone(), slices.Clone(h.unmatched)
	return c
}

// inputID is the same for both copies of an input, even where they have no id.
func inputID(e Event) string {
	if e.ID != "" {
		return e.ID
	}
	return "\x00" + string(e.Type)
}

func isMessage(e Event) bool { return e.Type == UserMessage || e.Type == UserOutcome }

func (h *heldInputs) events() []Event {
	if h.inputs.len() == 0 {
		return nil
	}
	events := make([]Event, 0, h.inputs.len())
	for input := range h.inputs.all() {
		events = append(events, input.Event)
	}
	return events
}

// release forgets an input whose processed copy has come.
func (h *heldInputs) release(e Event) {
	id := inputID(e)
	input := h.inputs.find(id)
	if input == nil {
		return
	}
	if h.isFresh(input) {
		h.fresh--
	}
	if isMessage(input.Event) {
		h.messages--
	}
	if e.Type == UserInterrupt {
		// It has its place now, which says what it cut.
		h.cuts = slices.DeleteFunc(slices.Clone(h.cuts), func(cut CutTurn) bool { return cut.Interrupt == id })
	}
	if id == h.interrupt {
		h.forgetInterrupt()
	}
	h.unmatched = slices.DeleteFunc(h.unmatched, func(answer Event) bool { return inputID(answer) == id })
	h.inputs.remove(id)
}

func (h *heldInputs) isFresh(input *heldInput) bool {
	return isMessage(input.Event) && input.failures == h.failures && !input.spent
}

// turnWasCut spends the messages that started the turn. Some servers stamp them only when a turn ends by itself.
func (h *heldInputs) turnWasCut() {
	for input := range h.inputs.all() {
		if h.isFresh(input) && input.turns < h.turns {
			input.spent = true
			h.fresh--
		}
	}
}

// messagesToCome counts the queued messages that will start a turn. On our runner that is
// all of them: it stamps a message as it takes it up, and goes on after a turn that failed.
func (s *Session) messagesToCome() int {
	if s.object.Abilities.Can(KeepQueuedMessages) {
		return s.held.messages
	}
	return s.held.fresh
}

func (h *heldInputs) forgetInterrupt() { h.interrupt, h.cut = "", false }

func (h *heldInputs) retriesRanOut() {
	h.failures++
	h.fresh = 0
}

func (s *Session) hold(e Event) {
	// With no id, a late copy of a queued interrupt would look like a new one.
	if e.ID == "" && e.Type == UserInterrupt || s.held.inputs.find(inputID(e)) != nil {
		return
	}
	e.Raw = bytes.Clone(e.Raw)
	s.held.inputs.put(inputID(e), heldInput{Event: e, failures: s.held.failures, turns: s.held.turns, gist: clip(e.Text(), briefLimit)})
	switch {
	case isMessage(e):
		s.held.fresh++
		s.held.messages++
	case e.Type == UserInterrupt && s.threads.isPrimary(e.Thread) && s.midTurn():
		s.held.interrupt, s.held.cut = e.ID, false
	case s.calls.awaits(e):
		// An accepted answer counts at once, so that it is never asked for again.
		s.calls.answer(e, &s.keys)
	case e.Call != "" && !s.keys.has(hash(saltOver, e.Call)):
		s.held.unmatched = appendRecent(s.held.unmatched, e)
	}
}

// matchHeldAnswers counts the queued answers whose calls have since begun to wait.
func (s *Session) matchHeldAnswers() {
	for _, answer := range s.held.unmatched {
		if s.calls.awaits(answer) {
			s.calls.answer(answer, &s.keys)
		}
	}
}
