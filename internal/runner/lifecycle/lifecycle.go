// Package lifecycle decides which hook of which plug runs next. It is pure:
// the caller runs the hook, reports how it went, and stores the state.
//
// A move, once begun, runs to its end before another begins. So whatever is
// asked meanwhile waits, and each hook runs once per move.
package lifecycle

import "blaiseboard/model"

// Hook is one of the four things that a plug is asked to do.
type Hook string

// The hooks.
const (
	Start    Hook = "start"
	Resume   Hook = "resume"
	Pause    Hook = "pause"
	Teardown Hook = "teardown"
)

// Reason says why an environment is torn down.
type Reason string

// The reasons.
const (
	Closed Reason = "closed"
	Idle   Reason = "idle"
	Failed Reason = "failed"
)

type move string

const (
	starting  move = "starting"
	resuming  move = "resuming"
	pausing   move = "pausing"
	ending    move = "ending"
	unwinding move = "unwinding"
)

// State is where an environment stands. The zero value is one that never started.
// Always, Running <= Started <= Plugs, and both count from the first plug.
type State struct {
	// Phase is where the last move ended.
	Phase   model.EnvironmentState `json:"phase,omitempty"`
	Move    move                   `json:"move,omitempty"`
	Plugs   int                    `json:"plugs,omitempty"`
	Started int                    `json:"started,omitempty"`
	Running int                    `json:"running,omitempty"`
	Reason  Reason                 `json:"reason,omitempty"`
}

// Wants is what has been asked of an environment. An end outranks a pause, and a pause a run.
type Wants struct {
	End   Reason
	Pause bool
	Run   bool
}

// Step is one hook to run.
type Step struct {
	Plug      int
	Hook      Hook
	MayResume bool
	Reason    Reason
}

// Moving reports whether there is a step to run.
func (s State) Moving() bool { return s.Move != "" }

// Ready reports whether an agent can run.
func (s State) Ready() bool { return !s.Moving() && s.Phase == model.EnvironmentActive }

// Resting reports whether nothing runs, and nothing is about to.
func (s State) Resting() bool { return !s.Moving() && s.Phase != model.EnvironmentActive }

// Gone reports whether the plugs hold nothing.
func (s State) Gone() bool { return s.Resting() && s.Phase != model.EnvironmentPaused }

// Begin starts the move that has been asked for, if any. The number of plugs is used only for a start.
func (s State) Begin(w Wants, plugs int) State {
	switch {
	case s.Moving():
		return s
	case w.End != "":
		if !s.Gone() {
			s.Move, s.Reason = ending, w.End
		}
	case w.Pause:
		if s.Ready() {
			s.Move = pausing
		}
	case w.Run && s.Phase == "":
		s.Move, s.Plugs = starting, plugs
	case w.Run && s.Phase == model.EnvironmentPaused:
		s.Move = resuming
	}
	return s.settle()
}

// Step returns the hook to run while the state is moving.
func (s State) Step() Step {
	switch {
	case s.Move == starting:
		return Step{Plug: s.Started, Hook: Start}
	case s.Move == resuming:
		return Step{Plug: s.Running, Hook: Resume}
	case s.Move == unwinding:
		return Step{Plug: s.Started - 1, Hook: Teardown, Reason: Failed}
	case s.Running > 0:
		return Step{Plug: s.Running - 1, Hook: Pause, MayResume: s.Move == pausing}
	}
	return Step{Plug: s.Started - 1, Hook: Teardown, Reason: s.Reason}
}

// After returns the state after a step. A failed start or resume is undone, plug
// by plug. A failed pause or teardown does not stop the others.
func (s State) After(ok bool) State {
	switch hook := s.Step().Hook; {
	case hook == Start && ok:
		s.Started++
		s.Running++
	case hook == Start:
		s.Move, s.Running = unwinding, 0
	case hook == Resume && ok:
		s.Running++
	case hook == Resume:
		s.Move = pausing
	case hook == Pause:
		s.Running--
	default:
		s.Started--
	}
	return s.settle()
}

// Recover takes over from a runner that died. A plug that was caught half way
// up had no chance to clean up after itself, so it is brought down with the rest.
func (s State) Recover() State {
	switch {
	case s.Move == starting:
		s.Move, s.Started, s.Running = unwinding, s.Started+1, 0
	case s.Move == resuming:
		s.Move, s.Running = pausing, s.Running+1
	case s.Ready():
		s.Move = pausing
	}
	return s.settle()
}

func (s State) settle() State {
	switch {
	case (s.Move == starting || s.Move == resuming) && s.Running == s.Plugs:
		s.Move, s.Phase = "", model.EnvironmentActive
	case s.Move == pausing && s.Running == 0:
		s.Move, s.Phase = "", model.EnvironmentPaused
	case s.Move == ending && s.Started == 0:
		s.Move, s.Phase = "", model.EnvironmentEnded
	case s.Move == unwinding && s.Started == 0:
		return State{}
	}
	return s
}
