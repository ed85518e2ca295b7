package runner

import (
	"slices"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

func (e *edit) inBackground(call string) bool {
	return slices.ContainsFunc(e.Background, func(command model.BackgroundCommand) bool { return command.Call == call })
}

func (e *edit) setBackground(commands []model.BackgroundCommand) {
	if !slices.Equal(commands, e.Background) {
		e.Background = commands
		e.add(wire.Event{Type: model.RunnerBackground, Commands: append([]model.BackgroundCommand{}, commands...)})
	}
}

// endBackground is for when the agent's processes are gone.
func (e *edit) endBackground() {
	for _, command := range e.Background {
		if slices.Contains(e.Open, command.Call) {
			e.add(wire.Result(command.Call, "The command was stopped together with the agent.", true))
		}
		// As an error it warns on the row, which would otherwise read as plainly finished.
		e.add(wire.Event{Type: model.SessionError, Error: &wire.Problem{Type: "unknown_error", Message: "stopped with the agent: " + command.Command}})
	}
	e.setBackground(nil)
	e.StopAgent = false
}
