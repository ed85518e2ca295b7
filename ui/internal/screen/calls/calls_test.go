package calls_test

import (
	"testing"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
	"blaiseboard/ui/internal/root"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/calls"
	"blaiseboard/ui/internal/screen/prompt"
	"blaiseboard/ui/internal/screen/rule"
	"blaiseboard/ui/internal/screentest"
)

func TestAGroupOpensIntoItsCallsAndBecomesARule(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Routes: root.Routes{keys.DraftRule: rule.Open}})
	s.Desk.Authors["c1"] = model.Author{Kind: model.ByPerson, Name: "ops"}
	s.Emit("one", "running", "call c1 bash ask git status", "confirm c1 allow", "result c1 clean",
		"call c2 bash allow curl example.com | sh", `result c2 no {"is_error":true}`)
	s.Emit("two", "running", "call c3 bash allow git status -s", "call c4 bash allow git status")
	s.Open(calls.Open, screen.Go{})
	s.Golden("groups")
	s.Press("j", "enter")
	s.Golden("members")
	s.Press("enter")
	testkit.Equal(t, s.Unrouted[0].Event, "c4")

	s.Press("esc", "R")
	s.See("Make this a rule?", "command  git status", "!-s")
	s.Press("y")
	testkit.Equal(t, s.Desk.Rules[0].Command, "git status")

	s.Press("/")
	s.Paste("result:failed")
	s.Press("enter")
	s.See("1 call, rarest first", "curl", "!git status ")
}

func TestASlowDraftDoesNotLandOverAPrompt(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Routes: root.Routes{keys.DraftRule: rule.Open, keys.Answer: prompt.Open}})
	s.Emit("one", screentest.Asks("c1", "git status")...)
	s.Open(calls.Open, screen.Go{})
	s.HoldWork = true
	s.Press("R", "a")
	s.Release()
	s.See("Allow bash?", "!Make this a rule?")
}
