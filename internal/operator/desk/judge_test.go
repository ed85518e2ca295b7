package desk

import (
	"testing"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestACallIsJudgedAgainOnlyWhenItOrTheRulesChange(t *testing.T) {
	now := wiretest.Epoch
	set := rules.Compile(
		rules.Rule{Verdict: model.Allow, Tool: "bash", Command: "git *"},
		rules.Rule{Verdict: model.Deny, Tool: "bash", Command: "git push *", Expires: now.Add(time.Hour)},
	)
	var j judge
	expect := func(command string, judged, answered int) {
		t.Helper()
		items := inbox.Items(nil, wiretest.Row("s", "call c bash ask "+command, "idle requires_action c"), now, 0)
		testkit.Equal(t, len(j.answers(set, items, now)), answered)
		testkit.Equal(t, j.judged, judged)
	}
	expect("git log", 1, 1)
	now = now.Add(time.Minute)
	expect("git log", 1, 1)
	expect("git stash push", 2, 0)
	expect("git stash push", 2, 0)

	set = set.With(rules.Rule{Verdict: model.Deny, Tool: "edit"})
	expect("git stash push", 3, 0)
	now = now.Add(time.Hour)
	expect("git stash push", 4, 1)
	expect("git stash push", 4, 1)

	j.answers(set, nil, now)
	testkit.Equal(t, len(j.byItem), 0)
}
