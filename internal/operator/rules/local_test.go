package rules_test

import (
	"testing"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestARuleAnswersInAnotherTerminalOnlyIfItNamesThatSource(t *testing.T) {
	row := &model.Row{Source: "local", SourceID: model.LocalID}
	allow, deny := onCommand(model.Allow, "make"), onCommand(model.Deny, "make")
	from := func(r rules.Rule, source string, id model.SourceID) rules.Rule {
		r.Source, r.SourceID = source, id
		return r
	}
	for name, c := range map[string]struct {
		rules []rules.Rule
		want  model.Verdict
	}{
		"an allow with no source":            {[]rules.Rule{allow}, ""},
		"a deny with no source":              {[]rules.Rule{deny}, ""},
		"an allow that names it":             {[]rules.Rule{from(allow, "local", "")}, model.Allow},
		"a draft":                            {[]rules.Rule{from(allow, "local", model.LocalID)}, model.Allow},
		"a deny that names it":               {[]rules.Rule{deny, from(deny, "local", "")}, model.Deny},
		"a deny with no source holds it":     {[]rules.Rule{from(allow, "local", ""), deny}, ""},
		"a deny of something else does not":  {[]rules.Rule{from(allow, "local", ""), onCommand(model.Deny, "rm")}, model.Allow},
		"the drafts of a runner of its name": {[]rules.Rule{from(allow, "local", model.RunnerID("a")), from(deny, "local", model.RunnerID("a"))}, ""},
	} {
		rule, _ := rules.Compile(c.rules...).Decide(row, bash("make"), time.Now())
		testkit.Equal(t, name+": "+string(rule.Verdict), name+": "+string(c.want))
	}
}
