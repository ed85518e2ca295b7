package control_test

import (
	"errors"
	"testing"
	"time"

	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/control"
	"blaiseboard/ui/internal/screentest"
)

func open(t *testing.T, route screen.Route, events ...string) *screentest.Stage {
	s := screentest.New(t, screentest.Setup{Height: 12})
	s.Open(route, screen.Go{Row: s.Emit("s", events...)})
	s.Wait(screentest.Pause)
	return s
}

func TestAPauseAsksFirstOnlyWhereItVoidsACall(t *testing.T) {
	pause := model.Command{Action: model.ActionPause, Session: screentest.Key("s")}
	open(t, control.Pause, "running").WantSent(pause)

	s := open(t, control.Pause, screentest.Asks("c1", "make")...)
	s.Golden("pause")
	s.Press("enter")
	s.WantSent()
	s.Press("y")
	s.WantSent(pause)
}

func TestAnEndedSessionTakesNothing(t *testing.T) {
	for _, route := range []screen.Route{control.Pause, control.Resume, control.End, control.Cap} {
		s := open(t, route, "terminated")
		s.See("ended for good")
		s.WantSent()
	}
}

func TestAMessageThatFailsIsNotLost(t *testing.T) {
	s := open(t, control.Resume, "running", "idle end_turn")
	s.Refuse = errors.New("try later")
	s.Paste("now the docs")
	s.Press("enter")
	s.Golden("message")
	s.WantSent(model.Command{Action: model.ActionSend, Session: screentest.Key("s"), Text: "now the docs"})
}

func TestResumingAtTheCapAsksForANewOne(t *testing.T) {
	s := open(t, control.Resume, "running", "usage 51 50", "idle budget_reached")
	s.See("Raise the cap")
	s.Paste("2")
	s.Press("enter")
	s.WantSent(model.Command{Action: model.ActionBudget, Session: screentest.Key("s"), Cap: model.Cap{Cents: 200, Known: true, Set: true}})
}

func TestAPauseThatDidNotStopTheSessionSaysSo(t *testing.T) {
	s := screentest.New(t, screentest.Setup{})
	s.Caveat = "it went on running: a workflow run is open"
	s.Open(control.Pause, screen.Go{Row: s.Emit("runs", "running")})
	s.Wait(time.Minute)
	s.See("Paused", "but it went on running: a workflow run is open")
}
