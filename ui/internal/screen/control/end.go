package control

import (
	"context"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
)

// End ends a session, or mends an end whose teardown has failed or hangs.
func End(env screen.Env, to screen.Go) screen.Action {
	if to.Row != nil && env.CanCommand() && policy.MendFor(to.Row) != policy.NothingToMend {
		return mend(env, to.Row)
	}
	return onLiveRow(model.End, end)(env, to)
}

func end(env screen.Env, r *model.Row) screen.Action {
	name := render.QuotedTitle(r)
	cmd := model.Command{Action: model.ActionEnd, Session: r.Key()}
	c := dialog.Confirmation{
		Question: "End " + name + "?", Verb: "end",
		Yes: func() screen.Action { return sendAndTell(cmd, "Ending "+name, "Ended "+name) },
	}
	if foretell := env.Foretelling(r); foretell != nil {
		c.Consequences = func(ctx context.Context) []string { return policy.Consequences(cmd.Action, foretell(ctx)) }
	}
	return warnFirst(env, cmd, r, c)
}

func mend(env screen.Env, r *model.Row) screen.Action {
	name := render.QuotedTitle(r)
	cmd := model.Command{Action: model.ActionEnd, Session: r.Key(), Force: policy.MendFor(r) == policy.GiveUp}
	c := dialog.Confirmation{Question: "Try the teardown of " + name + " again?", Verb: "try again", Detail: r.Reason}
	if cmd.Force {
		c.Question, c.Verb = "Give up the teardown of "+name+"?", "give up"
		c.Detail = "What it would have removed stays, for you to remove. " + r.Reason
	}
	c.Yes = func() screen.Action { return sendAndTell(cmd, "Ending "+name, "Ended "+name) }
	return dialog.Confirm(env, c)
}
