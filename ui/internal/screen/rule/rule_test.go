package rule_test

import (
	"fmt"
	"testing"
	"time"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/rule"
	"blaiseboard/ui/internal/screentest"
)

func TestARuleIsSavedOnlyByALoneKeyAfterTheWait(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Height: 14})
	row := s.Emit("s", screentest.Asks("c1", "go vet ./...")...)
	s.Open(rule.Open, screen.Go{Row: row, Call: row.Waiting[0], Done: func(model.Action) {}})
	s.Type("yyyyyyyyyy", 100*time.Millisecond)
	s.Wait(screentest.Pause)
	s.Golden("rule")
	s.Paste("y")
	s.Wait(screentest.Pause)
	if len(s.Desk.Rules) > 0 {
		t.Fatalf("saved %+v", s.Desk.Rules)
	}
	s.Press("y")
	if len(s.Desk.Rules) != 1 || s.Desk.Rules[0].Verdict != model.Allow {
		t.Errorf("saved %+v", s.Desk.Rules)
	}
}

func TestTheLikeCallsAreListedAndMustBeSeenFirst(t *testing.T) {
	attendant, err := desk.New(desk.Options{})
	testkit.Must(t, err)
	s := screentest.New(t, screentest.Setup{Height: 20, Desk: attendant})
	row := s.Emit("s", screentest.Asks("c1", "go test .")...)
	s.Emit("unlike", screentest.Asks("c1", "make deploy")...)
	for i := range 13 {
		s.Emit(fmt.Sprintf("like %02d", i), screentest.Asks("c1", "go test .")...)
	}
	s.Open(rule.Open, screen.Go{Row: row, Call: row.Waiting[0], Done: func(model.Action) {}})
	s.Wait(screentest.Pause)
	s.Press("y")
	s.See("also answer 13 other waiting calls", "like 00  bash: go test .", "rows not seen", "!unlike")
	s.Press("space")
	s.See("like 12", "y save as allow")

	s.Tap("y")
	s.Emit("latecomer", screentest.Asks("c1", "go test .")...)
	s.Wait(screentest.Pause)
	s.See("14 other waiting calls", "Make this a rule?", "!Saved the rule")
}

func TestADraftPromisesNoAllowThatARuleInForceWouldDeny(t *testing.T) {
	attendant, err := desk.New(desk.Options{Rules: []rules.Rule{{Verdict: model.Deny, Tool: "bash", Command: "go test *"}}})
	testkit.Must(t, err)
	s := screentest.New(t, screentest.Setup{Desk: attendant})
	row := s.Emit("s", screentest.Asks("c1", "go test .")...)
	s.Emit("like", screentest.Asks("c1", "go test .")...)
	s.Open(rule.Open, screen.Go{Row: row, Call: row.Waiting[0], Done: func(model.Action) {}})
	s.See("Saved as deny, it will also deny 1 other waiting call", "!also allow", "!also answer")
}

func TestADraftClosesWhenOtherInputComesUnderItsCall(t *testing.T) {
	writes := func(content string) []string {
		return screentest.AsksWith("c1", "write", `{"file_path":"/work/notes.txt","content":"`+content+`"}`)
	}
	for _, keyIsHeld := range []bool{false, true} {
		s := screentest.New(t, screentest.Setup{})
		row := s.Emit("s", writes("what was read")...)
		s.Open(rule.Open, screen.Go{Row: row, Call: row.Waiting[0], Done: func(model.Action) {}})
		s.Wait(screentest.Pause)
		s.See("y save as allow")
		if keyIsHeld {
			s.Tap("y")
		}
		s.SetLog("s", wiretest.Log(writes("something else")...))
		s.Wait(screentest.Pause)
		s.See("!Make this a rule?", "the call has changed")
		s.Press("y")
		if len(s.Desk.Rules) > 0 {
			t.Errorf("saved %+v", s.Desk.Rules)
		}
	}
}

func TestADraftOutlivesItsCall(t *testing.T) {
	s := screentest.New(t, screentest.Setup{})
	row := s.Emit("s", screentest.Asks("c1", "go test .")...)
	s.Open(rule.Open, screen.Go{Row: row, Call: row.Waiting[0], Done: func(model.Action) {}})
	s.Emit("s", "confirm c1 allow", "running")
	s.Wait(screentest.Pause)
	s.Press("y")
	s.See("Saved the rule")
}
