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

func openOnStopped(t *testing.T, route screen.Route) *screentest.Stage {
	s := screentest.New(t, screentest.Setup{Height: 12})
	marked := []*model.Row{
		s.Emit("paused", "running", "usage 10 200", "interrupt", "idle end_turn"), s.Emit("capped", "running", "usage 70 50", "idle budget_reached"),
		s.Emit("waits", screentest.Asks("c1", "make")...), s.Emit("runs", "running"), s.Emit("over", "usage 1 5", "terminated"),
	}
	s.Open(route, screen.Go{Marked: marked, Done: func(model.Action) {}})
	s.Wait(screentest.Pause)
	return s
}

func TestResumeSendsOneMessageToThoseThatStoppedAndCanTakeIt(t *testing.T) {
	s := openOnStopped(t, bulk.Resume)
	s.Paste("the outage is over")
	s.Press("enter")
	s.See("Really resume 1 session?", "gets: the outage is over", "nothing to resume: 4 marked rows")
	s.WantSent()
	s.Wait(screentest.Pause)
	s.Press("y")
	s.WantSent(model.Command{Action: model.ActionSend, Session: screentest.Key("paused"), Text: "the outage is over"})
}

func TestRaiseAddsToEachCapOrToACostThatHasPassedIt(t *testing.T) {
	s := openOnStopped(t, bulk.Raise)
	s.Press("0", "enter")
	s.See("would add nothing")
	s.Paste(".10")
	s.Press("enter")
	s.See("Really raise 2 caps?", "from $2.00 to $2.10", "from $0.50 to $0.80")
	s.WantSent()
	s.Wait(screentest.Pause)
	s.Press("y")
	s.WantSent(
		model.Command{Action: model.ActionBudget, Session: screentest.Key("paused"), Cap: model.Cap{Known: true, Set: true, Cents: 210}},
		model.Command{Action: model.ActionBudget, Session: screentest.Key("capped"), Cap: model.Cap{Known: true, Set: true, Cents: 80}},
	)
}
