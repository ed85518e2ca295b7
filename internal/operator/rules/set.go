package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"blaiseboard/model"
)

// certainty says whether a deny applies to a call. A rule with several conditions is as certain as its least certain
// one.
type certainty int

const (
	doesNotApply certainty = iota
	mightApply
	applies
)

// Set is rules that are ready to judge calls. It never changes, so goroutines can share it.
type Set struct{ denies, allows []compiledRule }

// compiledRule is a rule with its tool, its command and its path parsed.
type compiledRule struct {
	Rule
	tools toolPattern
	// command is an allow's, and readings what a deny's can be taken for.
	command  commandPattern
	readings []commandPattern
	path     pathPattern
	// broken is set where that failed.
	broken bool
}

func compile(r Rule) (compiledRule, error) {
	c := compiledRule{Rule: r}
	var toolErr, commandErr, pathErr error
	c.tools, toolErr = parseToolPattern(r.Tool, r.Verdict)
	switch {
	case r.Command == "" || toolErr != nil:
	case r.Verdict == model.Allow:
		c.command, commandErr = parseCommandPattern(r.Command)
	case r.Path == "" && c.tools.takesOnlyFiles():
		commandErr = fmt.Errorf("the tool %s runs no command, so this would deny nothing: use the tool bash, or a path", r.Tool)
	default:
		c.readings, commandErr = readingsOf(r.Command)
	}
	if r.Path != "" {
		c.path, pathErr = parsePathPattern(r.Path, r.Verdict, r.userHome)
	}
	if pathErr != nil {
		pathErr = fmt.Errorf("the path %q would match nothing: %w", r.Path, pathErr)
	}
	err := cmp.Or(toolErr, commandErr, pathErr)
	c.broken = err != nil
	return c, err
}

// Compile parses rules once. One whose command or path fails [Rule.Check] gives no verdict.
func Compile(all ...Rule) *Set { return new(Set).With(all...) }

// With returns a set that has some more rules.
func (s *Set) With(more ...Rule) *Set {
	next := &Set{slices.Clone(s.denies), slices.Clone(s.allows)}
	for _, r := range more {
		compiled, _ := compile(r)
		switch r.Verdict {
		case model.Deny:
			next.denies = append(next.denies, compiled)
		case model.Allow:
			next.allows = append(next.allows, compiled)
		}
	}
	return next
}

// Decide returns the rule that would answer a call, going by its text alone. A deny wins over any
// allow, and where a deny only might apply, no rule answers. Nor does one answer a question.
func (s *Set) Decide(row *model.Row, call model.Call, now time.Time) (Rule, bool) {
	if !s.canAnswer(call) {
		return Rule{}, false
	}
	return s.decide(row, call, readInput(row, call), now, func(*compiledRule) bool { return true })
}

// Answer is [Set.Decide] for a verdict that will be sent. An allow must also hold for the files
// that its command runs, and for where the call's symbolic links lead.
func (s *Set) Answer(row *model.Row, call model.Call, now time.Time, around Surroundings) (Rule, bool) {
	if !s.canAnswer(call) {
		return Rule{}, false
	}
	if !worksOnItsHost(row) {
		around.Disk = nil
	}
	input := readInput(row, call)
	holds := func(r *compiledRule) bool { return r.holdsFor(input, around) }
	rule, decided := s.decide(row, call, input, now, holds)
	if rule.Verdict != model.Allow || around.Disk == nil {
		return rule, decided
	}
	followed, err := input.followLinks(around.Disk)
	if err != nil {
		return Rule{}, false
	}
	if slices.EqualFunc(input.files, followed.files, func(a, b file) bool { return input.resolve(a.name) == b.name }) {
		return rule, true
	}
	return s.decide(row, call, followed, now, holds)
}

func (s *Set) canAnswer(call model.Call) bool {
	return call.Need() == model.NeedsVerdict && call.Question == nil && len(s.denies)+len(s.allows) > 0
}

// decide asks holds last, and only of an allow that matches.
func (s *Set) decide(row *model.Row, call model.Call, input *callInput, now time.Time, holds func(*compiledRule) bool) (Rule, bool) {
	doubt := false
	for i := range s.denies {
		r := &s.denies[i]
		switch r.deniesIn(row, input, now) {
		case applies:
			return r.Rule, true
		case mightApply:
			doubt = true
		case doesNotApply:
		}
	}
	if doubt || call.DeniedBefore || passesForAnother(call) {
		return Rule{}, false
	}
	for i := range s.allows {
		if r := &s.allows[i]; r.scope(row, now) == applies && r.allows(input) && holds(r) {
			return r.Rule, true
		}
	}
	return Rule{}, false
}

func (r *compiledRule) deniesIn(row *model.Row, input *callInput, now time.Time) certainty {
	if scope := r.scope(row, now); scope != doesNotApply {
		return min(scope, r.denies(input))
	}
	return doesNotApply
}

// NextExpiry returns when the next rule expires, or the zero time if none will.
// Until then the same call always gets the same answer.
func (s *Set) NextExpiry(now time.Time) time.Time {
	var next time.Time
	for _, r := range slices.Concat(s.denies, s.allows) {
		if r.Expires.After(now) && (next.IsZero() || r.Expires.Before(next)) {
			next = r.Expires
		}
	}
	return next
}

// scope says whether a rule is in force for this source and agent.
func (r *Rule) scope(row *model.Row, now time.Time) certainty {
	switch {
	case r.Expired(now) || !r.isFor(row):
		return doesNotApply
	case row.SourceID == model.LocalID && r.Source == "" && r.SourceID == "":
		// When a dialog in a terminal closes by itself, the next can take a key that was meant for it. So only a
		// rule that names the source answers there. A deny that does not still holds back every allow.
		if r.Verdict == model.Deny && r.isForAgentOf(row) {
			return mightApply
		}
		return doesNotApply
	case r.isForAgentOf(row):
		return applies
	case row.Agent == "":
		return mightApply
	}
	return doesNotApply
}

func (r *Rule) isForAgentOf(row *model.Row) bool {
	return r.Agent == "" || strings.EqualFold(r.Agent, row.Agent) || r.Agent == row.AgentID
}

// isFor goes by a source's identity where both have one. A deny outlasts a change of key, which changes that.
func (r *Rule) isFor(row *model.Row) bool {
	named := r.Source == "" || strings.EqualFold(r.Source, row.Source)
	if r.SourceID == "" || row.SourceID == "" {
		return named && (r.SourceID == "" || r.Source != "" || row.Source == "")
	}
	return r.SourceID == row.SourceID || r.Verdict == model.Deny && named && r.SourceID.MayBe(row.SourceID)
}
