package policy

import (
	"fmt"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// wantRefusal checks that an error has some words, or with none that there is no error.
func wantRefusal(t *testing.T, name string, err error, words string) {
	t.Helper()
	if words != "" {
		testkit.Contains(t, fmt.Sprint(name, ": ", err), words)
	} else if err != nil {
		t.Errorf("%s: %v", name, err)
	}
}

func TestWhichAnswerACallTakes(t *testing.T) {
	options := &model.Question{Options: []model.Option{{ID: "a", Name: "Yes"}}}
	for name, tt := range map[string]struct {
		call                model.Call
		allow, deny, result string
	}{
		"an ordinary call": {model.Call{Input: "{}"}, "", "", "waits for a verdict"},
		"an unseen call":   {model.Call{}, "has not been seen", "", "waits for a verdict"},
		"a question":       {model.Call{Input: "{}", Question: options}, "picks none of its options: a (Yes)", "", "waits for a verdict"},
		"a custom call":    {model.Call{Input: "{}", Custom: true}, "waits for a result", "waits for a result", ""},
		"an allowed call":  {model.Call{Input: "{}", Permission: model.PermissionAllow}, "a worker", "a worker", "a worker"},
	} {
		for action, words := range map[model.Action]string{model.ActionAllow: tt.allow, model.ActionDeny: tt.deny, model.ActionResult: tt.result} {
			wantRefusal(t, name, CheckCommand(model.Command{Action: action}, tt.call), words)
		}
	}
}

func TestAnAnswerGoesOnlyToTheToolAndTheInputThatWereSeen(t *testing.T) {
	allow := model.Command{Action: model.ActionAllow, Seen: model.Seen{Tool: "read", Input: "{}"}}
	wantRefusal(t, "the same call", CheckCommand(allow, model.Call{Tool: "read", Input: "{}"}), "")
	for name, call := range map[string]model.Call{
		"another input":  {Tool: "read", Input: `{"a":1}`},
		"another tool":   {Tool: "delete", Input: "{}"},
		"another server": {Tool: "read", Server: "vault", Input: "{}"},
	} {
		wantRefusal(t, name, CheckCommand(allow, call), "has changed since it was read")
	}
}

func TestAnOptionIsPickedByItsIDOrByItsOneName(t *testing.T) {
	call := model.Call{Input: "{}", Question: &model.Question{Options: []model.Option{
		{ID: "a", Name: "b"}, {ID: "b", Name: "Keep"}, {ID: "c", Name: "Twin"}, {ID: "d", Name: "twin"},
	}}}
	for given, want := range map[string]string{"a": "a", "b": "b", "KEEP": "b", "twin": "", "e": "", "": ""} {
		if got, err := PickOption(call, given); got != want || (err == nil) != (want != "") {
			t.Errorf("%q picks %q (%v), want %q", given, got, err, want)
		}
	}
	const personOnly = "only a person's allow"
	for name, tt := range map[string]struct {
		cmd     model.Command
		refusal string
	}{
		"an id":     {model.Command{Action: model.ActionAllow, Option: "b"}, ""},
		"a name":    {model.Command{Action: model.ActionAllow, Option: "Keep"}, personOnly},
		"a deny":    {model.Command{Action: model.ActionDeny, Option: "b"}, personOnly},
		"a rule":    {model.Command{Action: model.ActionAllow, Option: "b", Rule: "all"}, personOnly},
		"no option": {model.Command{Action: model.ActionAllow, Option: "e"}, "not one option"},
	} {
		wantRefusal(t, name, CheckCommand(tt.cmd, call), tt.refusal)
	}
	wantRefusal(t, "no question", CheckCommand(model.Command{Action: model.ActionAllow, Option: "a"}, model.Call{Input: "{}"}), "not a question")
}
