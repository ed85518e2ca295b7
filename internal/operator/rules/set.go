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

// compiledRule is a rule with its command and its path parsed.
type compiledRule struct {
	Rule
	command commandPattern
	path    pathPattern
	// broken is set where that failed.
	broken bool
}

func compile(r Rule) (compiledRule, error) {
	c := compiledRule{Rule: r}
	var commandErr, pathErr error
	if r.Command != "" {
		c.command, commandErr = parseCommandPattern(r.Command)
	}
	if r.Path != "" {
		c.path, pathErr = parsePathPattern(r.Path, r.Verdict)
	}
	if pathErr != nil {
		pathErr = fmt.Errorf("the path %q is not a glob: %w", r.Path, pathErr)
	}
	err := cmp.Or(commandErr, pathErr)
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

// Decide returns the rule that answers a call. A deny wins over any allow, and
// where a deny only might apply, no rule answers. Nor does one answer a question.
func (s *Set) Decide(row *model.Row, call model.Call, now time.Time) (Rule, bool) {
	if call.Need() != model.NeedsVerdict || call.Question != nil || len(s.denies)+len(s.allows) == 0 {
		return Rule{}, false
	}
	input := readInput(call)
	doubt := false
	for i := range s.denies {
		r := &s.denies[i]
		scope := r.scope(row, call, now)
		if scope == doesNotApply {
			continue
		}
		switch min(scope, r.denies(input)) {
		case applies:
			return r.Rule, true
		case mightApply:
			doubt = true
		case doesNotApply:
		}
	}
	if doubt || call.DeniedBefore {
		return Rule{}, false
	}
	for i := range s.allows {
		if r := &s.allows[i]; r.scope(row, call, now) == applies && r.allows(input) {
			return r.Rule, true
		}
	}
	return Rule{}, false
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

// scope says whether a rule is in force for this tool, source and agent.
func (r *Rule) scope(row *model.Row, call model.Call, now time.Time) certainty {
	expired := !r.Expires.IsZero() && !now.Before(r.Expires)
	otherSource := r.Source != "" && !strings.EqualFold(r.Source, row.Source)
	switch {
	case expired || otherSource || !strings.EqualFold(r.Tool, call.Name()):
		return doesNotApply
	case r.Agent == "" || strings.EqualFold(r.Agent, row.Agent) || r.Agent == row.AgentID:
		return applies
	case row.Agent == "":
		return mightApply
	}
	return doesNotApply
}
