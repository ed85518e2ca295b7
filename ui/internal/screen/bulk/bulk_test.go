package bulk_test

import (
	"errors"
	"testing"

	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/bulk"
	"blaiseboard/ui/internal/screentest"
)

func open(t *testing.T, route screen.Route) *screentest.Stage {
	s := screentest.New(t, screentest.Setup{Height: 12})
	marked := []*model.Row{s.Emit("waits", screentest.Asks("c1", "make")...), s.Emit("runs", "running"), s.Emit("over", "terminated")}
	s.Open(route, screen.Go{Marked: marked, Done: func(model.Action) {}})
	s.Wait(screentest.Pause)
	return s
}

func TestEveryTargetIsNamedBeforeAnythingIsSent(t *testing.T) {
	s := open(t, bulk.Pause)
	s.Golden("pause")
	s.Press("enter", "space")
	s.WantSent()
	s.Press("y", "y")
	s.See("2 of 2 done")
	s.WantSent(
		model.Command{Action: model.ActionPause, Session: screentest.Key("waits")},
		model.Command{Action: model.ActionPause, Session: screentest.Key("runs")},
	)
}

func TestEachFailureIsShownBesideItsTarget(t *testing.T) {
	s := open(t, bulk.Deny)
	s.Refuse = errors.New("not this one")
	s.Press("y")
	s.See("0 of 1 done, 1 failed", "✗ waits", "not this one")
}
