package rules

import (
	"slices"
	"time"

	"blaiseboard/internal/facts"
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
	// matched holds the places in Rules of those that some call has met.
	matched map[int]bool
}

// unnamed says what a saved log leaves out, so that a rule's condition on it cannot be checked.
type unnamed struct{ source, agent bool }

// trialSets are the rules without such conditions. Worst leaves out the denies that had one, so that
// they cannot hide an allow. Widest has them all, and is nil where that makes no difference.
type trialSets struct {
	worst, widest *Set
	// each holds the widest rules in their order.
	each []compiledRule
}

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
	for _, r := range widened(t.Rules, lacks) {
		compiled, _ := compile(r)
		sets.each = append(sets.each, compiled)
	}
	if t.compiled == nil {
		t.compiled, t.matched = map[unnamed]trialSets{}, map[int]bool{}
	}
	t.compiled[lacks] = sets
	return sets
}

// Try runs the rules on each call in a log that asked for permission.
func (t *Tester) Try(row *model.Row, log model.Log, now time.Time) []Trial {
	sets := t.setsFor(row)
	var trials []Trial
	earlier := past{log: log, calls: facts.Of(log).Calls, deniedAt: map[uint64]int{}}
	for i, made := range earlier.calls {
		// In another agent's log, any call may have asked.
		if !made.Asked() && row.Can(model.RecordWaits) {
			continue
		}
		call, verdict := log.Event(made.Position).AsCall(), made.Decision.Verdict()
		t.noteMatches(sets.each, row, call, now)
		call.DeniedBefore = earlier.repeatsDenied(call, made)
		rewritten := func(line commandLine) bool { return earlier.wroteWhatRuns(line.text, i) }
		r, decided := sets.worst.try(row, call, now, rewritten)
		if sets.widest != nil && (!decided || r.Verdict == model.Allow && verdict != model.Deny) {
			r, _ = sets.widest.try(row, call, now, rewritten)
		}
		trial := Trial{Session: row.ID, Call: call.ID, What: call.String()}
		trial.Rule.Value, trial.Would.Value, trial.Person.Value = r.Name, r.Verdict, verdict
		trials = append(trials, trial)
	}
	return trials
}

// try is [Set.Answer] as far as a log can tell. It cannot tell whether a draft's files were as the draft has them.
func (s *Set) try(row *model.Row, call model.Call, now time.Time, rewritten func(commandLine) bool) (Rule, bool) {
	if !s.canAnswer(call) {
		return Rule{}, false
	}
	input := readInput(row, call)
	around := Surroundings{Rewritten: func() bool { return slices.ContainsFunc(input.commands, rewritten) }}
	return s.decide(row, call, input, now, func(r *compiledRule) bool { return len(r.Files) > 0 || r.holdsFor(input, around) })
}

// noteMatches tries each rule by itself, so that one which another rule hides still counts.
func (t *Tester) noteMatches(each []compiledRule, row *model.Row, call model.Call, now time.Time) {
	if len(t.matched) == len(each) {
		return
	}
	input := readInput(row, call)
	for i := range each {
		r := &each[i]
		switch {
		case t.matched[i]:
		case r.Verdict == model.Deny && r.deniesIn(row, input, now) == applies, r.Verdict == model.Allow && r.scope(row, now) == applies && r.allows(input):
			t.matched[i] = true
		}
	}
}

// Unmatched returns the rules that no call has met so far.
func (t *Tester) Unmatched() (unmatched []Rule) {
	for i, r := range t.Rules {
		if !t.matched[i] {
			unmatched = append(unmatched, r)
		}
	}
	return unmatched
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
