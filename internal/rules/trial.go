package rules

import (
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

// Try puts each call that asked in a log to the rules.
func Try(all []Rule, row *model.Row, log model.Log, now time.Time) []Trial {
	if row.Source == "" || row.Agent == "" {
		// A saved log does not say where it came from, so assume the worst: that every rule applies.
		all = append([]Rule(nil), all...)
		for i := range all {
			if row.Source == "" {
				all[i].Source = ""
			}
			if row.Agent == "" {
				all[i].Agent = ""
			}
		}
	}
	var trials []Trial
	position := map[string]int{}
	for i := range log.Len() {
		e := log.Event(i)
		if j, asked := position[e.Call]; asked && e.Verdict != "" && trials[j].Person.Value == "" {
			trials[j].Person.Value = e.Verdict
		}
		if !e.Type.IsCall() || e.Permission != model.PermissionAsk {
			continue
		}
		call := e.AsCall()
		t := Trial{Session: row.ID, Call: call.ID, What: call.String()}
		if r, decided := Decide(all, row, call, now); decided {
			t.Rule.Value, t.Would.Value = r.Name, r.Verdict
		}
		position[call.ID], trials = len(trials), append(trials, t)
	}
	return trials
}
