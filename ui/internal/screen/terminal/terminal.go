// Package terminal leads to a session that runs in another terminal: it jumps there, says where
// that is or how to resume the session, and offers to connect an agent whose prompts the board cannot answer.
package terminal

import (
	"context"
	"errors"
	"fmt"

	"blaiseboard/internal/text/shellparse"
	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
)

// Jump goes to a session's terminal, or else says how to get there.
func Jump(env screen.Env, to screen.Go) screen.Action {
	switch r := to.Row; {
	case r == nil:
		return nil
	case !env.HasTerminal(r):
		return screen.Fail{Err: errors.New("that session does not run in one of your terminals")}
	case r.Local.NeedsResume():
		return offerResume(env, r)
	case r.Local.Process == 0:
		return showWhere(env, r, "Its agent does not say which terminal has it.")
	}
	// The rest of a run of typing would go to the agent, whose prompt may take it for an answer.
	return screen.Alone{Then: func() screen.Action { return jump(env, to.Row) }}
}

func jump(env screen.Env, r *model.Row) screen.Work {
	terminals := env.Sources().Terminals
	return func(ctx context.Context) func() screen.Action {
		arrived, where, err := terminals.Jump(ctx, r.Local.Process)
		return func() screen.Action {
			switch {
			case err != nil:
				return screen.Fail{Err: fmt.Errorf("the terminal of %s cannot be reached: %w", render.QuotedTitle(r), err)}
			case arrived:
				return screen.All{screen.See{Row: r, Elsewhere: true}, screen.Say("Went to the pane of " + render.QuotedTitle(r))}
			}
			return showWhere(env, r, where)
		}
	}
}

func showWhere(env screen.Env, r *model.Row, where string) screen.Action {
	sentences := []string{where}
	if directory := r.Origin.Directory; directory != "" {
		sentences = append(sentences, "It works in "+directory)
	}
	return screen.Push{Screen: &sheet{env: env, row: r, title: "Where " + render.QuotedTitle(r) + " runs", sentences: sentences}}
}

func offerResume(env screen.Env, r *model.Row) screen.Action {
	// A Codex whose daemon has died stays in its terminal, so a gone process says nothing of that.
	state := "No process holds it now."
	if r.Local.Detached {
		state = "No terminal has it open."
	}
	if len(r.Local.Resume) == 0 {
		return screen.Say(state)
	}
	command := shellparse.Join(r.Local.Resume...)
	if directory := r.Origin.Directory; directory != "" {
		command = shellparse.Join("cd", directory) + " && " + command
	}
	return dialog.Confirm(env, dialog.Confirmation{
		Question: state + " Copy the command that resumes it?", Detail: command, Verb: "copy",
		Yes: func() screen.Action { return screen.Copy{What: "the command", Text: command} },
	})
}
