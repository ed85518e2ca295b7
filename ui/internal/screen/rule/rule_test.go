package rule_test

import (
	"testing"
	"time"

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
