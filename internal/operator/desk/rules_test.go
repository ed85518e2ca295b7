package desk_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestNoRuleActsWhileTheDecisionLogCannotBeWritten(t *testing.T) {
	t.Parallel()
	var writable atomic.Bool
	r := start(t, desk.Options{Rules: []rules.Rule{allowLs, denyRm}, CheckLog: func() error {
		if writable.Load() {
			return nil
		}
		return errors.New("the disk is full")
	}})
	r.show(asking("a", "ls"), asking("b", "rm x"))
	r.expect(&r.alerts, "2 things need you")
	r.expect(&r.commands)
	testkit.Contains(t, r.TakeProblem(), "rules are off", "the disk is full")
	r.show()
	testkit.Equal(t, r.TakeProblem(), "")

	writable.Store(true)
	r.expect(&r.commands, "allow a c by list:", "deny b c by keep:Ask first.")
}

func TestADraftWouldAnswerOnlyWhatTheOtherRulesLeaveToIt(t *testing.T) {
	t.Parallel()
	attendant, err := desk.New(desk.Options{Rules: []rules.Rule{{Verdict: model.Deny, Tool: "bash", Command: "git push --force *"}}})
	testkit.Must(t, err)
	var items []inbox.Item
	for _, command := range []string{"git push", "git push --force", "git push -f", "ls"} {
		items = inbox.Items(items, asking("s", command), time.Now(), 0)
	}
	answered := attendant.WouldAnswer(rules.Rule{Verdict: model.Allow, Tool: "bash", Command: "git push *"}, items, time.Now())
	if len(answered) != 1 || answered[0].Call.Brief != "git push" {
		t.Errorf("it would answer %v", answered)
	}
}

func TestARuleGivesACustomCallItsVerdictAndLeavesItsResultToAPerson(t *testing.T) {
	t.Parallel()
	allowRemote := allowLs
	allowRemote.Tool = "remote"
	r := start(t, desk.Options{Rules: []rules.Rule{allowRemote}})
	asks := asking("a", "ls")
	asks.Waiting[0].Custom, asks.Waiting[0].Tool = true, "remote"
	r.show(asks)
	r.expect(&r.commands, "allow a c by list:")

	allowed := asking("a", "ls")
	allowed.Waiting[0].Custom, allowed.Waiting[0].Tool, allowed.Waiting[0].Verdict = true, "remote", model.Allow
	r.show(allowed)
	r.expect(&r.alerts, "title of a: needs action: remote: ls")
	r.expect(&r.commands, "allow a c by list:")
}
