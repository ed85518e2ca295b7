package plug

import (
	"context"
	"errors"
)

// Condition is how a plug finds what it holds.
type Condition string

// The conditions.
const (
	// Running is also the condition of what never stops, such as a directory.
	Running Condition = "running"
	// Stopped means that a resume brings it back. That is news only while the environment is active.
	Stopped Condition = "stopped"
	// Lost means that only a start can replace it.
	Lost Condition = "lost"
)

// Finding is what a plug saw when it looked.
type Finding struct {
	Condition Condition `json:"condition"`
	// Note says what happened, as a clause: "the container blaise-x was removed". The log shows it where the condition is news.
	Note string `json:"note,omitempty"`
}

// Inspector is a plug whose holdings can be stopped or removed behind the runner's back.
//
// The runner asks before each turn, pause and end, in the order of the plugs, and asks no plug
// behind one that is lost, or behind a Mover that is stopped. Where an active environment is
// Stopped, it is paused and resumed, and so every resume hook runs. Where a plug is Lost, it and
// those after it are torn down, and the next turn starts them anew. The plugs before it stay.
// No hook runs behind a Mover that is lost, and no pause hook behind one that is stopped.
type Inspector interface {
	// Inspect changes nothing, and is quick. The call has no hook. An error means that it
	// could not look, and is never taken for a loss. ErrNoHook counts as Running.
	Inspect(ctx context.Context, call Call) (Finding, error)
}

// ErrLost says what a Finding of Lost would, when the error of a resume wraps it.
var ErrLost = errors.New("the environment was lost")

// Ending is what a teardown would do now. Each entry is a short phrase for the confirmation,
// such as "the container, with the agent's own logs".
type Ending struct {
	Removes []string `json:"removes,omitempty"`
	// Keeps lists what stays on purpose. The teardown itself then says so in Effect.Left.
	Keeps []string `json:"keeps,omitempty"`
}

// Foreteller is a plug that can say what its teardown would do.
type Foreteller interface {
	// Foretell changes nothing. It may run beside a hook or a turn, in any state, and is not
	// called behind a Mover. The call has no hook. ErrNoHook counts as nothing to say.
	Foretell(ctx context.Context, call Call) (Ending, error)
}

// Hide has the runner mask values from now on, wherever it logs text. The runner
// forgets them when it exits, so a plug names them again in each hook and inspection.
func (c Call) Hide(secrets ...string) {
	if c.OnSecret != nil {
		c.OnSecret(secrets...)
	}
}

// Announce puts a notice in the session's log after the hook, whether that fails or not. It is for
// what differs from the record, as in "the work since the last snapshot was lost". The Environment panel keeps it.
func (c Call) Announce(notice string) {
	if c.OnNotice != nil {
		c.OnNotice(notice)
	}
}
