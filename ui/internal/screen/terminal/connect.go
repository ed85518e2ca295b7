package terminal

import (
	"context"
	"fmt"

	"blaiseboard/model"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
)

// Explain says why a session's prompt cannot be answered from here, and offers to connect its agent where that is not done.
func Explain(env screen.Env, to screen.Go) screen.Action {
	r := to.Row
	s := &sheet{env: env, row: r, title: "Answer " + render.QuotedTitle(r) + " in its terminal", jumps: true, sentences: []string{r.Reason}}
	if r.State != model.NeedsAction {
		s.title = render.QuotedTitle(r) + " may be waiting in its terminal"
	}
	if why := r.WhyNot(model.Answer); why != nil {
		s.whyNot = why.Error()
	}
	if !env.HasTerminal(r) || !env.CanCommand() {
		return screen.Push{Screen: s}
	}
	terminals, agent := env.Sources().Terminals, r.Local.Agent
	findPlan := func(ctx context.Context) func() screen.Action {
		plan := terminals.Plan(ctx, agent)
		return func() screen.Action {
			s.plan = plan
			return nil
		}
	}
	return screen.All{screen.Push{Screen: s}, screen.Work(findPlan)}
}

func connect(env screen.Env, agent string) screen.Work {
	terminals := env.Sources().Terminals
	return func(ctx context.Context) func() screen.Action {
		err := terminals.Connect(ctx, agent)
		return func() screen.Action {
			if err != nil {
				return screen.Fail{Err: fmt.Errorf("connecting %s: %w", agent, err)}
			}
			if agent == "claude" {
				return screen.Say("Connected. In each Claude Code that is open, type /reload-plugins")
			}
			return screen.Say("Connected. 'blaiseboard disconnect " + agent + "' undoes it")
		}
	}
}
