// Package lifecycle decides which hook of which plug runs next. It is pure:
// the caller runs the hook, reports how it went, and stores the state.
//
// A move, once begun, runs to its end before another begins. So whatever is
// asked meanwhile waits, and each hook runs once per move.
package lifecycle

import (
	"math/bits"

	"blaiseboard/model"
)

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
	Lost   Reason = "lost"
)

type move string

const (
	starting  move = "starting"
	resuming  move = "resuming"
	pausing   move = "pausing"
	ending    move = "ending"
	unwinding move = "unwinding"
	losing    move = "losing"
	retrying  move = "retrying"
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
	// Kept counts the plugs that outlasted a loss. They stay, however often the start of the others fails.
	Kept int `json:"kept,omitempty"`
	// Remains has a bit for each plug whose teardown failed at the end.
	Remains uint64 `json:"remains,omitempty"`
}

// Wants is what has been asked of an environment. An end outranks a pause, and a pause a run.
type Wants struct {
	End Reason
	// Retry asks, of an end that is over, for the teardowns that failed.
	Retry bool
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

// Gone reports whether the plugs hold nothing, apart from any Remains.
func (s State) Gone() bool {
	return s.Resting() && (s.Phase == "" || s.Phase == model.EnvironmentEnded)
}

// Blank reports whether the next start is from nothing.
func (s State) Blank() bool {
	return !s.Moving() && (s.Phase == "" || s.Phase == model.EnvironmentLost && s.Kept == 0)
}

// Remain reports whether a plug's teardown failed at the end.
func (s State) Remain(plug int) bool { return s.Remains&(1<<plug) != 0 }

// Begin starts the move that has been asked for, if any. The number of plugs is used only for a start from nothing.
func (s State) Begin(w Wants, plugs int) State {
	switch {
	case s.Moving():
		return s
	case w.Retry && s.Gone() && s.Remains != 0:
		s.Move, s.Started = retrying, s.Plugs
	case w.End != "":
		if !s.Gone() {
			s.Move, s.Reason = ending, w.End
		}
	case w.Pause:
		if s.Ready() {
			s.Move = pausing
		}
	case w.Run && s.Blank():
		s.Move, s.Plugs = starting, plugs
	case w.Run && s.Phase == model.EnvironmentLost:
		s.Move = starting
	case w.Run && s.Phase == model.EnvironmentPaused:
		s.Move = resuming
	}
	return s.settle()
}

// Step returns the hook to run while the state is moving.
func (s State) Step() Step {
	switch {
	case s.Move == starting && s.Running == s.Started:
		return Step{Plug: s.Started, Hook: Start}
	case s.Move == starting, s.Move == resuming:
		return Step{Plug: s.Running, Hook: Resume}
	case s.Move == unwinding:
		return Step{Plug: s.Started - 1, Hook: Teardown, Reason: Failed}
	case s.Running > 0:
		return Step{Plug: s.Running - 1, Hook: Pause, MayResume: s.Move == pausing || s.Move == losing && s.Running <= s.Kept}
	case s.Move == losing:
		return Step{Plug: s.Started - 1, Hook: Teardown, Reason: Lost}
	}
	return Step{Plug: s.Started - 1, Hook: Teardown, Reason: s.Reason}
}

// After returns the state after a step. A failed start or resume is undone, plug
// by plug. A failed pause or teardown does not stop the others.
func (s State) After(ok bool) State {
	switch step := s.Step(); {
	case step.Hook == Start && ok:
		s.Started++
		s.Running++
	case step.Hook == Start:
		s.Move, s.Running = unwinding, s.Kept
	case step.Hook == Resume && ok:
		s.Running++
	case step.Hook == Resume:
		s.Move = pausing
	case step.Hook == Pause:
		s.Running--
	default:
		s.Started--
		s.Remains &^= 1 << step.Plug
		if !ok && step.Final() {
			s.Remains |= 1 << step.Plug
		}
	}
	return s.settle()
}

// Final reports whether the step is a teardown at the session's end.
func (s Step) Final() bool { return s.Reason == Closed || s.Reason == Idle }

// Stop takes in that a plug of an active environment has stopped. All are paused, so that all resume.
// Where the later plugs ran inside that one, they have stopped with it.
func (s State) Stop(plug int, holdsTheRest bool) State {
	s.Move = pausing
	if holdsTheRest {
		s.Running = min(s.Running, plug+1)
	}
	return s.settle()
}

// Lose takes in that what a plug held is gone. It and the later ones are torn down, unless those ran inside it.
func (s State) Lose(plug int, holdsTheRest bool) State {
	s.Move, s.Kept = losing, plug
	if holdsTheRest {
		s.Running, s.Started = min(s.Running, plug+1), plug+1
	}
	return s.settle()
}

// Recover takes over from a runner that died in a move. A plug that was caught half
// way up had no chance to clean up after itself, so it is brought down with the rest.
func (s State) Recover() State {
	switch {
	case !s.Moving():
	case s.Step().Hook == Start:
		s.Move, s.Started, s.Running = unwinding, s.Started+1, s.Kept
	case s.Step().Hook == Resume:
		s.Move, s.Running = pausing, s.Running+1
	}
	return s.settle()
}

func (s State) settle() State {
	if s.Move == retrying {
		s.Started = bits.Len64(s.Remains & (1<<s.Started - 1))
	}
	switch {
	case (s.Move == starting || s.Move == resuming) && s.Running == s.Plugs:
		s.Move, s.Phase, s.Kept = "", model.EnvironmentActive, 0
	case s.Move == pausing && s.Running == 0 && s.Phase == model.EnvironmentLost:
		s.Move = ""
	case s.Move == pausing && s.Running == 0:
		s.Move, s.Phase = "", model.EnvironmentPaused
	case s.Move == losing && s.Running == 0 && s.Started == s.Kept:
		s.Move, s.Phase = "", model.EnvironmentLost
	case (s.Move == ending || s.Move == retrying) && s.Started == 0:
		s.Move, s.Phase = "", model.EnvironmentEnded
	case s.Move == unwinding && s.Started == 0 && s.Phase == "":
		return State{}
	case s.Move == unwinding && s.Started == s.Kept:
		s.Move = pausing
		return s.settle()
	}
	return s
}
