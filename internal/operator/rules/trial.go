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

// Try runs the rules on each call in a log that asked for permission.
func Try(all []Rule, row *model.Row, log model.Log, now time.Time) []Trial {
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
	// The worst case comes first: a deny that may not apply must not hide an allow that may.
	certain := slices.DeleteFunc(slices.Clone(all), func(r Rule) bool {
		return r.Verdict == model.Deny && (r.Source != "" && row.Source == "" || r.Agent != "" && row.Agent == "")
	})
	worst, widest := Compile(widened(certain, row)...), Compile(widened(all, row)...)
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
		r, decided := worst.Decide(row, call, now)
		if len(certain) < len(all) && (!decided || r.Verdict == model.Allow && outcome.Verdict.Value != model.Deny) {
			r, _ = widest.Decide(row, call, now)
		}
		t := Trial{Session: row.ID, Call: call.ID, What: call.String(), Person: outcome.Verdict}
		t.Rule.Value, t.Would.Value = r.Name, r.Verdict
		trials = append(trials, t)
	}
	return trials
}

// widened drops a rule's condition on the source or the agent, if the saved log does not name one.
func widened(all []Rule, row *model.Row) []Rule {
	all = slices.Clone(all)
	for i := range all {
		if row.Source == "" {
			all[i].Source = ""
		}
		if row.Agent == "" {
			all[i].Agent = ""
		}
	}
	return all
}
