package bulk

import (
	"errors"
	"fmt"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/fleet"
	"blaiseboard/ui/internal/screen"
)

// Resume asks for one message, and sends it to each marked session that has stopped and can take it.
func Resume(env screen.Env, to screen.Go) screen.Action {
	if err := resumeWith("").check(env, to); err != nil {
		return screen.Fail{Err: err}
	}
	return dialog.Write(env, "message to the marked sessions", dialog.Question{
		Title: "Message to the marked sessions", Help: "Leave it empty to ask each agent to continue.", Verb: "list them",
		Submit: func(d *dialog.Asker, message string) screen.Action {
			return screen.All{d.Finish(nil), resumeWith(message).open(env, to)}
		},
	})
}

func resumeWith(message string) job {
	return job{action: model.ActionSend, verb: "resume", noun: "session", targetsIn: func(r *model.Row) []target {
		if r.State.Busy() || policy.Check(model.ActionSend, r) != nil {
			return nil
		}
		cmd, about := model.Command{Action: model.ActionSend, Session: r.Key(), Text: message}, r.State.Words()
		if message != "" {
			about += ", gets: " + message
		}
		return []target{{cmd: cmd, title: fleet.Title(r), about: about}}
	}}
}

// Raise asks for one amount, and adds it to the cap of each marked session that has a cap.
func Raise(env screen.Env, to screen.Go) screen.Action {
	if err := raiseBy(0).check(env, to); err != nil {
		return screen.Fail{Err: err}
	}
	return dialog.Ask(dialog.Question{
		Title: "Raise the marked sessions' caps", Help: "Type the dollars to add to each cap. A session at its cap then goes on.", Verb: "list them",
		Submit: func(d *dialog.Asker, typed string) screen.Action {
			amount, err := model.ParseDollars(typed)
			if err == nil && amount == 0 {
				err = errors.New("that would add nothing")
			}
			if err != nil {
				return d.Finish(err)
			}
			return screen.All{d.Finish(nil), raiseBy(amount).open(env, to)}
		},
	})
}

func raiseBy(amount model.Cents) job {
	return job{action: model.ActionBudget, verb: "raise", noun: "cap", targetsIn: func(r *model.Row) []target {
		if !r.Cap.Set {
			return nil
		}
		// The cost can pass the cap, and the platform refuses a cap that is not above it.
		limit := model.Cap{Known: true, Set: true, Cents: max(r.Cap.Cents, r.Cost.Cents) + amount}
		cmd := model.Command{Action: model.ActionBudget, Session: r.Key(), Cap: limit}
		return []target{{cmd: cmd, title: fleet.Title(r), about: fmt.Sprintf("from %s to %s", r.Cap.Cents, limit.Cents)}}
	}}
}
