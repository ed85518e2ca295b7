package desk_test

import (
	"errors"
	"sync/atomic"
	"testing"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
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
