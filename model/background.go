package model

import "fmt"

// backgroundLimit bounds the background commands that a session remembers.
const backgroundLimit = 100

// BackgroundCommand is a command that a runner's agent left running.
type BackgroundCommand struct {
	// Call is the id of the call that started it, where that is known.
	Call    string `json:"call_id,omitempty"`
	Command string `json:"command"`
}

// Background returns the commands that a [RunnerBackground] event carries.
func (e Event) Background() []BackgroundCommand {
	var commands []BackgroundCommand
	for _, given := range e.get("commands").ForEach {
		if len(commands) == backgroundLimit {
			break
		}
		commands = append(commands, BackgroundCommand{
			Call: clip(given.Get("call_id").Str, nameLimit), Command: clip(given.Get("command").Str, briefLimit),
		})
	}
	return commands
}

// StillRunning says what runs in the background.
func StillRunning(commands []BackgroundCommand) string {
	switch len(commands) {
	case 0:
		return "nothing in the background"
	case 1:
		return "in the background: " + commands[0].Command
	}
	return fmt.Sprintf("%d in the background: %s", len(commands), commands[len(commands)-1].Command)
}

// onlyBackgroundWorks reports whether the agent has ended its turn while a command of its own goes on.
// Its result may yet set the agent to work, so the session is not finished.
func (s *Session) onlyBackgroundWorks() bool {
	return s.news != nil && len(s.news.background) > 0 && s.status == StatusIdle && s.stop == StopEndTurn && !s.interrupted
}
