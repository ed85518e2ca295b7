package bulk_test

import (
	"errors"
	"fmt"
	"slices"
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

// openOnRunning lists more running sessions than are sent at once.
func openOnRunning(t *testing.T, route screen.Route, count int) *screentest.Stage {
	s := screentest.New(t, screentest.Setup{Width: 100, Height: 16})
	var marked []*model.Row
	for i := range count {
		marked = append(marked, s.Emit(fmt.Sprint("s", i), "running"))
	}
	s.Open(route, screen.Go{Marked: marked, Done: func(model.Action) {}})
	s.Wait(screentest.Pause)
	return s
}

func wantSentCount(t *testing.T, s *screentest.Stage, want int) {
	t.Helper()
	if len(s.Sent) != want {
		t.Fatalf("want %d commands, sent %+v", want, s.Sent)
	}
}

func TestACallThatComesWhileTheListIsReadIsWarnedOf(t *testing.T) {
	for _, route := range []screen.Route{bulk.Pause, bulk.End} {
		s := openOnRunning(t, route, 2)
		s.Tap("y")
		s.Emit("s1", screentest.Asks("c1", "make")...)
		s.See("voids 1 waiting call", "read it first")
		s.Wait(screentest.Pause)
		s.WantSent()

		s.Tap("y")
		s.Emit("s1", slices.Concat([]string{"confirm c1 allow", "result c1"}, screentest.Asks("c2", "make"))...)
		s.Wait(screentest.Pause)
		s.WantSent()

		s.Tap("y")
		s.Emit("s0", "says other news does not stop the answer")
		s.Wait(screentest.Pause)
		s.See("2 of 2 done")
	}
}

func TestTheListClosesWhenNoTargetIsLeft(t *testing.T) {
	s := openOnRunning(t, bulk.Pause, 1)
	s.Emit("s0", "terminated")
	s.See("Blank", "no marked row has anything to pause")
}

func TestAPauseIsSkippedWhereACallCameBeforeItsTurn(t *testing.T) {
	s := openOnRunning(t, bulk.Pause, 7)
	s.HoldWork = true
	s.Press("y")
	s.Emit("s4", screentest.Asks("c1", "make")...)
	s.Emit("s6", screentest.Asks("c1", "make")...)
	s.Release()
	s.See("5 of 7 done, 2 failed", "✗ s4", "✓ s5", "✗ s6", "not sent: it would void a new waiting call")
	wantSentCount(t, s, 5)
}

func TestLeavingStopsTheJobAndSaysWhatWasNotSent(t *testing.T) {
	for _, key := range []string{"esc", "q"} {
		s := openOnRunning(t, bulk.End, 7)
		s.HoldWork = true
		s.Press("y", key)
		s.See("Blank", "Bulk end stopped: 3 of 7 not sent")
		s.Release()
		wantSentCount(t, s, 4)
	}
}

func TestAFailureAfterLeavingIsStillTold(t *testing.T) {
	s := openOnRunning(t, bulk.End, 7)
	s.HoldWork, s.Refuse = true, errors.New("refused")
	s.Press("y", "esc")
	s.Release()
	s.See("0 of 7 done, 4 failed, 3 not sent")
}

func TestAFrameCostsNoMoreForALongerList(t *testing.T) {
	allocations := func(targets int) float64 {
		s := openOnRunning(t, bulk.Pause, targets)
		return testing.AllocsPerRun(5, func() { s.Resize(100, 16) })
	}
	if short, long := allocations(20), allocations(500); long > 2*short {
		t.Errorf("a frame allocates %v times for 20 targets, and %v times for 500", short, long)
	}
}

func TestTheEndOfALongListSaysWhatIsLeftOut(t *testing.T) {
	s := openOnRunning(t, bulk.Pause, 30)
	s.Emit("s0", "terminated")
	s.See("s1 ", "!s29", "!Left out")
	s.Press("G")
	s.See("!s1 ", "s29", "Left out, with nothing to pause: 1 marked row.")
}
