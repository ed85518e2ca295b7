package model

import (
	"slices"
	"strings"
)

// State is what the events prove about a session.
type State string

// The states, in order of attention.
const (
	NeedsAction   State = "needs_action"
	BudgetReached State = "budget_reached"
	Failed        State = "failed"
	Refused       State = "refused"
	Unknown       State = "unknown"
	Interrupted   State = "interrupted"
	Retrying      State = "retrying"
	Running       State = "running"
	Queued        State = "queued"
	Finished      State = "finished"
	New           State = "new"
	Terminated    State = "terminated"
)

// States lists every state in order of attention.
func States() []State {
	return []State{
		NeedsAction, BudgetReached, Failed, Refused, Unknown, Interrupted,
		Retrying, Running, Queued, Finished, New, Terminated,
	}
}

// Words is the state's name as a screen shows it.
func (s State) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

// Busy reports whether the session will move on without anyone's help.
func (s State) Busy() bool { return s == Running || s == Retrying || s == Queued }

// state is the table of states: the first row that fits wins.
func (s *Session) state() State {
	status, _ := s.latestStatus()
	idle := status == StatusIdle
	switch {
	case status == StatusTerminated:
		return Terminated
	case s.unread, s.hidesStopReason():
		return Unknown
	case s.calls.waiting.len() > 0:
		return NeedsAction
	case status == StatusRescheduling:
		return Retrying
	case status == StatusRunning, idle && len(s.threads.running) > 0, s.onlyRunsWork(), s.onlyBackgroundWorks():
		return Running
	case s.whyQueued() != "":
		return Queued
	case idle:
		ending, _ := s.Ending()
		return ending
	case s.events+s.held.inputs.len() == 0, s.imported && status == "" && s.unreadable == 0:
		return New
	}
	return Unknown
}

// Ending says how the session's last stop came about, whatever it has been given to do since.
func (s *Session) Ending() (State, StopReason) {
	switch {
	case s.status == StatusTerminated:
		return Terminated, ""
	case (s.stop == StopEndTurn || s.stop == StopRequiresAction) && (s.interrupted || s.held.cut || s.runs.has(paused)):
		return Interrupted, s.stop
	case s.stop == StopEndTurn:
		return s.goal.state(), s.stop
	case s.stop == StopRequiresAction:
		return Unknown, s.stop // Only a call that waits shows that it needs action.
	}
	return s.stop.State(), s.stop
}

// StopAbandoned is our own stop reason, for a turn that another agent left open and went on without.
const StopAbandoned StopReason = "abandoned"

// State is what a stop for this reason means, where nothing else is known.
func (r StopReason) State() State {
	switch r {
	case StopEndTurn:
		return Finished
	case StopRequiresAction:
		return NeedsAction
	case StopBudgetReached:
		return BudgetReached
	case StopRetriesExhausted:
		return Failed
	case StopRefusal:
		return Refused
	case StopAbandoned:
		return Interrupted
	}
	return Unknown
}

// hidesStopReason is true where a lesson ends on "stop reason: ?", and leaves the answer to its reader.
func (s *Session) hidesStopReason() bool { return s.timeless && s.status == StatusIdle && s.stop == "" }

// onlyRunsWork reports whether the agent has ended its turn while a workflow run goes on.
func (s *Session) onlyRunsWork() bool {
	return s.status == StatusIdle && (s.stop == StopEndTurn || s.stop == StopRequiresAction) && s.runs.has(working)
}

// latestStatus lets the session object overrule the events only where it is
// final, or provably the later fact.
func (s *Session) latestStatus() (status SessionStatus, fromObject bool) {
	o := &s.object
	switch {
	case s.status == StatusTerminated:
		return s.status, false
	case s.deleted || o.Archived || o.Status == StatusTerminated:
		return StatusTerminated, true
	case o.Status != StatusRunning && o.Status != StatusRescheduling:
	case s.status == "", s.status == StatusIdle && !s.statusAt.IsZero() && o.Updated.After(s.statusAt):
		return o.Status, true
	}
	return s.status, false
}

// whyQueued says what an idle session is about to run for, if anything.
func (s *Session) whyQueued() string {
	if s.status == StatusIdle && s.stop == StopBudgetReached {
		if s.capLifted() {
			return "the cap was raised"
		}
		return "" // No message is taken up at the cap.
	}
	if s.messaged || s.messagesToCome() > 0 {
		return "a message has not been taken up yet"
	}
	if s.status != StatusIdle {
		return ""
	}
	hasAnswer := func(id string) bool { return answered(id, &s.keys) }
	if s.stop == StopRequiresAction && !s.interrupted && slices.ContainsFunc(s.named, hasAnswer) {
		return "every awaited call has its answer"
	}
	if s.stop == StopEndTurn && s.runs.unreported {
		return "a workflow run has ended, and the agent has not taken that up yet"
	}
	return ""
}

func (s *Session) capLifted() bool {
	now, then := s.latestCap(), s.capAtStop
	switch {
	case !s.capChanged && (!then.Set || now == then):
		return false
	case !now.Set:
		return now.Known
	}
	return now.Cents > then.Cents && now.Cents > s.latestCost().Cents
}

// latestCost is the higher of two cumulative counts.
func (s *Session) latestCost() Amount {
	if o := s.object.Cost; o.Known && (!s.cost.Known || o.Cents > s.cost.Cents) {
		return o
	}
	return s.cost
}

func (s *Session) latestCap() Cap {
	o := s.object
	switch {
	case s.cap.Known && (!o.Cap.Known || !o.Updated.After(s.capAt)):
		return s.cap
	case o.Cap.Known:
		return o.Cap
	}
	// The platform's usage event names the budget where there is one.
	return Cap{Known: s.cost.Known && !s.imported}
}
