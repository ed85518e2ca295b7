package control_test

import (
	"context"
	"testing"

	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/bulk"
	"blaiseboard/ui/internal/screen/control"
	"blaiseboard/ui/internal/screentest"
)

type runner struct{ screen.Remote }

func (runner) Foretell(context.Context, model.SessionKey) model.Ending {
	return model.Ending{Removes: []string{"the container", "node_modules"}, Keeps: []string{"the worktree, with 2 changed files"}}
}

func TestNoEndCountsUntilWhatGoesIsOnTheScreen(t *testing.T) {
	for _, route := range []screen.Route{control.End, bulk.End} {
		s := screentest.New(t, screentest.Setup{Sources: screen.Sources{Remote: runner{}}})
		row := s.Emit("s", "idle end_turn", `blaise.environment {"environment":{"state":"active","plugs":[{"name":"blaise:docker"}]}}`)
		row.Abilities = model.RunnerAbilities()
		s.HoldWork, s.Caveat = true, "uncommitted work is left in /w"
		s.Open(route, screen.Go{Row: row, Marked: []*model.Row{row}, Done: func(model.Action) {}})
		s.Wait(screentest.Pause)
		s.Press("y")
		s.Release()
		s.WantSent()
		s.See("It removes the container; node_modules.", "It keeps the worktree")
		s.Wait(screentest.Pause)
		s.Press("y")
		s.WantSent(model.Command{Action: model.ActionEnd, Session: row.Key()})
		s.See("uncommitted work is left in /w", "!✗")
	}
}

func TestEndMendsATeardownThatFailedOrHangs(t *testing.T) {
	for environment, force := range map[string]bool{
		`"state":"ended","plugs":[{"name":"a","failure":"disk busy"}]`:                 false,
		`"state":"ended","plugs":[{"name":"a","failure":"disk busy","stranded":true}]`: true,
		`"state":"paused","ending":true`:                                               true,
	} {
		s := open(t, control.End, `blaise.environment {"environment":{`+environment+`}}`, "terminated")
		s.Press("y")
		s.WantSent(model.Command{Action: model.ActionEnd, Session: screentest.Key("s"), Force: force})
	}
}
