package rules

import (
	"slices"
	"time"

	"blaiseboard/model"
)

// Trial is what the rules would have done with one call of a log.
type Trial struct {
	Session string                        `json:"session"`
	Call    string                        `json:"call"`
	What    string                        `json:"what"`
	Rule    model.Nullable[string]        `json:"rule"`
	Would   model.Nullable[model.Verdict] `json:"would"`
	Person  model.Nullable[model.Verdict] `json:"person"`
}

// Risky reports whether the rules would allow what a person denied.
func (t Trial) Risky() bool { return t.Would.Value == model.Allow && t.Person.Value == model.Deny }

// Tester tries some rules on any number of logs, and compiles them only once for each kind of log.
type Tester struct {
	Rules    []Rule
	compiled map[unnamed]trialSets
}

// unnamed says what a saved log leaves out, so that a rule's condition on it cannot be checked.
type unnamed struct{ source, agent bool }

// trialSets are the rules without such conditions. Worst leaves out the denies that had one, so that
// they cannot hide an allow. Widest has them all, and is nil where that makes no difference.
type trialSets struct{ worst, widest *Set }

func (t *Tester) setsFor(row *model.Row) trialSets {
	lacks := unnamed{source: row.Source == "", agent: row.Agent == ""}
	if sets, known := t.compiled[lacks]; known {
		return sets
	}
	certain := slices.DeleteFunc(slices.Clone(t.Rules), func(r Rule) bool {
		return r.Verdict == model.Deny && (r.Source != "" && lacks.source || r.Agent != "" && lacks.agent)
	})
	sets := trialSets{worst: Compile(widened(certain, lacks)...)}
	if len(certain) < len(t.Rules) {
		sets.widest = Compile(widened(t.Rules, lacks)...)
	}
	if t.compiled == nil {
		t.compiled = map[unnamed]trialSets{}
	}
	t.compiled[lacks] = sets
	return sets
}

// Try runs the rules on each call in a log that asked for permission.
func (t *Tester) Try(row *model.Row, log model.Log, now time.Time) []Trial {
	var ledger model.Ledger
	var calls []int
	for i := range log.Len() {
		e := log.Event(i)
		ledger.Add(e)
		if e.Type.IsCall() {
			calls = append(calls, i)
		}
	}
	lines := ledger.Calls()
	outcomes := make(map[string]*model.LedgerCall, len(lines))
	for i := range lines {
		outcomes[lines[i].ID] = &lines[i]
	}
	sets := t.setsFor(row)
	var trials []Trial
	for _, i := range calls {
		e := log.Event(i)
		outcome := outcomes[e.ID]
		// An older log gives no permission, and only the wait shows that a call asked. In another agent's, any call may have.
		asked := e.Permission == model.PermissionAsk || e.Permission == "" && e.Type != model.AgentCustomUse && (outcome.Awaited || row.Imported)
		if !asked {
			continue
		}
		call := e.AsCall()
		r, decided := sets.worst.Decide(row, call, now)
		if sets.widest != nil && (!decided || r.Verdict == model.Allow && outcome.Verdict.Value != model.Deny) {
			r, _ = sets.widest.Decide(row, call, now)
		}
		trial := Trial{Session: row.ID, Call: call.ID, What: call.String(), Person: outcome.Verdict}
		trial.Rule.Value, trial.Would.Value = r.Name, r.Verdict
		trials = append(trials, trial)
	}
	return trials
}

// widened drops a rule's condition on the source or the agent, if the saved log does not name one.
func widened(all []Rule, lacks unnamed) []Rule {
	all = slices.Clone(all)
	for i := range all {
		if lacks.source {
			all[i].Source = ""
		}
		if lacks.agent {
			all[i].Agent = ""
		}
	}
	return all
}
