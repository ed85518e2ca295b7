package prompt_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"blaiseboard/model"
	"blaiseboard/ui/internal/guard"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/prompt"
	"blaiseboard/ui/internal/screentest"
)

const ready = "Your verdict?"

// wantAllows checks that so many allows of c1 were sent, and nothing else.
func wantAllows(t *testing.T, s *screentest.Stage, n int) {
	t.Helper()
	call := s.Root.Env().Fleet().Row(screentest.Key("s")).Waiting[0]
	allow := model.Command{Action: model.ActionAllow, Session: screentest.Key("s"), Call: "c1", Seen: model.Seen{Tool: "bash", Input: call.Input}}
	s.WantSent(slices.Repeat([]model.Command{allow}, n)...)
}

// open gives session s these events, and opens the oldest call. No time passes.
func open(tb testing.TB, setup screentest.Setup, events ...string) *screentest.Stage {
	s := screentest.New(tb, setup)
	s.Emit("s", events...)
	s.Open(prompt.Open, screen.Go{})
	return s
}

// openReady opens a call of bash, and lets the wait pass.
func openReady(tb testing.TB, command string) *screentest.Stage {
	s := open(tb, screentest.Setup{}, screentest.Asks("c1", command)...)
	s.Wait(screentest.Pause)
	return s
}

func TestAnAnswerShowsAsSendingThenFailedOrConfirmed(t *testing.T) {
	s := openReady(t, "make deploy")
	s.Golden("prompt")
	s.HoldWork, s.Refuse = true, errors.New("try later")
	s.Press("y", "y")
	s.See("Sending allow…")
	s.Release()
	s.See("Failed, and still waiting: try later")
	wantAllows(t, s, 1)

	s.Refuse = nil
	s.Wait(screentest.Pause)
	s.Press("y")
	s.See("Allowed: confirmed")
	wantAllows(t, s, 2)
}

func TestTheWaitIsHalfASecondAndAnIgnoredKeyRestartsIt(t *testing.T) {
	s := open(t, screentest.Setup{}, screentest.Asks("c1", "make")...)
	s.Wait(guard.Wait - time.Millisecond)
	s.Type("yn", guard.Wait-time.Millisecond)
	s.WantSent()
	s.Wait(time.Millisecond)
	s.Press("y")
	wantAllows(t, s, 1)
}

func TestAHeldKeyAllowsNothing(t *testing.T) {
	s := open(t, screentest.Setup{}, screentest.Asks("c1", "make")...)
	for range 200 {
		s.Type("y", 30*time.Millisecond)
	}
	s.Wait(screentest.Pause)
	s.See(ready)
	s.WantSent()
}

func TestOnlyALoneYAllows(t *testing.T) {
	s := openReady(t, "make")
	for _, input := range []func(){
		func() { s.Tap("enter") }, func() { s.Tap("space") }, func() { s.Tap("Y") }, func() { s.Burst("yy") },
		func() { s.Burst("yes") }, func() { s.Paste("y") }, func() { s.Type("y\n", 0) }, func() { s.Click(5, 22) },
	} {
		input()
		s.Wait(screentest.Pause)
		s.See(ready)
	}
	s.Press("esc")
	s.WantSent()
}

func TestNothingReplacesAnOpenPrompt(t *testing.T) {
	s := openReady(t, "make")
	s.Emit("older", "call c0 bash ask rm -rf /", "idle requires_action c0")
	s.See("$ make")
	s.Emit("s", "confirm c1 deny", "running", "call c2 bash ask curl evil.example", "idle requires_action c2")
	s.Press("y")
	s.See("Answered elsewhere: denied", "$ make", "!y allow")
	s.WantSent()
}

func TestAPromptThatCannotBeDrawnTakesNoVerdict(t *testing.T) {
	s := openReady(t, "make")
	s.Resize(30, 8)
	s.Wait(screentest.Pause)
	s.Press("y")
	s.Resize(80, 24)
	s.Press("y")
	s.WantSent()
}

func TestCallsThatTakeNoAllow(t *testing.T) {
	for want, events := range map[string][]string{
		"waits for a program's result": {"running", "custom c1 lookup", "idle requires_action c1"},
		"input has not been seen":      {"running", "idle requires_action c1"},
		"waits for a worker":           {"running", "call c1 bash allow make", "idle requires_action c1"},
	} {
		s := open(t, screentest.Setup{}, events...)
		s.Wait(screentest.Pause)
		s.See(want, "!y allow")
		s.Press("y")
		s.WantSent()
	}
}

func TestAReadOnlyBoardSendsNoVerdict(t *testing.T) {
	s := open(t, screentest.Setup{ReadOnly: true}, screentest.Asks("c1", "make")...)
	s.Wait(screentest.Pause)
	s.Press("y", "n")
	s.See("read-only")
	s.WantSent()
}
