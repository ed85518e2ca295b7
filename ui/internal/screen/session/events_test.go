package session_test

import (
	"slices"
	"testing"

	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/session"
	"blaiseboard/ui/internal/screentest"
)

func open(t *testing.T, events ...string) *screentest.Stage {
	s := screentest.New(t, screentest.Setup{})
	s.Open(session.Open, screen.Go{Row: s.Emit("s", events...)})
	s.Press("2")
	return s
}

func TestTheLogAndItsPanel(t *testing.T) {
	s := open(t, append(screentest.Asks("c1", "make"), "confirm c1 allow", "running", "result c1 built", "says It builds.", "idle end_turn")...)
	s.Golden("events")
	if s.Focused != screentest.Key("s") || !s.Desk.Seen[s.Focused] {
		t.Error("the session should be followed closely, and marked as seen")
	}
}

func TestTheLogFollowsItsTailUntilTheCursorMoves(t *testing.T) {
	filler := slices.Repeat([]string{"says filler"}, 40)
	s := open(t, append([]string{"running", "says the needle"}, filler...)...)
	s.Emit("s", "says first news")
	s.See("first news", "following", "!needle")

	s.Burst("/NEEDLE")
	s.Press("enter")
	s.Emit("s", "says later news")
	s.See("the needle", "G to follow", "!later news")
	s.Press("G")
	s.See("later news")
}

func TestAVerdictNamesItsAuthorEvenIfThatIsLearnedLater(t *testing.T) {
	s := open(t, append(screentest.Asks("c1", "make"), "confirm c1 allow", "result c1 built")...)
	s.See("→ allowed", "!allowed by")
	s.Desk.Authors["c1"] = model.Author{Kind: model.ByRule, Name: "builds"}
	s.See(`→ allowed by rule "builds"`)
}

func TestAPausedSessionOpensWithItsEnvironmentAndItsPlan(t *testing.T) {
	s := open(t, "running", `blaise.mode {"may_act_unasked":true}`, `blaise.context {"context":{"used":50000,"size":200000}}`,
		`blaise.plan {"steps":[{"text":"Read","status":"completed"},{"text":"Fix","status":"in_progress"},{"text":"Test","status":"pending"}]}`,
		"idle end_turn", `blaise.environment {"environment":{"state":"paused","plugs":[{"name":"blaise:docker","detail":"snapshot-7"}]}}`)
	s.See("paused: the next message resumes it", "blaise:docker (snapshot-7)", "Plan · 1 of 3 done", "[x] Read", "[>] Fix", "[ ] Test", "may act unasked")
	s.Resize(100, 40)
	s.See("25% used: 50,000 of 200,000 tokens")
}
