// Package filter picks rows by words and by terms such as state:running or cost>2.
package filter

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"blaiseboard/model"
)

// Filter matches a row that meets all of its terms. The empty filter matches every row.
type Filter []func(*model.Row) bool

var (
	// A token may have spaces after its field, as in "agent: docs" and "cost > 2".
	token     = regexp.MustCompile(`(?:!?(?:(?:state|agent|source|tool):|cost\s*[<>]=?)\s*)?(?:"[^"]*"?|[^\s"])+`)
	costTerm  = regexp.MustCompile(`(?s)^cost\s*(>=|<=|>|<)(.*)$`)
	retyped   = strings.NewReplacer("“", `"`, "”", `"`, "\u00a0", " ")
	fieldTerm = regexp.MustCompile(`(?s)^([a-z]+):([^/].*|)$`)
)

// Parse reads terms. A ! negates a term, and commas separate a field's alternatives.
func Parse(text string) (Filter, error) {
	var f Filter
	for _, word := range token.FindAllString(retyped.Replace(strings.ToLower(text)), -1) {
		word, negated := strings.CutPrefix(word, "!")
		term, err := parseTerm(word)
		if err != nil {
			return nil, err
		}
		if term != nil {
			f = append(f, func(r *model.Row) bool { return term(r) != negated })
		}
	}
	return f, nil
}

// Match reports whether the row meets every term.
func (f Filter) Match(r *model.Row) bool {
	return !slices.ContainsFunc(f, func(term func(*model.Row) bool) bool { return !term(r) })
}

// parseTerm returns nil for a term that is still being typed, such as ! or agent:.
func parseTerm(word string) (func(*model.Row) bool, error) {
	if m := costTerm.FindStringSubmatch(word); m != nil {
		return parseCost(m[1], m[2])
	}
	m := fieldTerm.FindStringSubmatch(word)
	if m == nil {
		if word = strings.ReplaceAll(word, `"`, ""); word == "" {
			return nil, nil
		}
		return func(r *model.Row) bool {
			// Only the start of an id is matched: an id is random letters, so a short word would often occur in it by chance.
			startsID := len(r.ID) >= len(word) && strings.EqualFold(r.ID[:len(word)], word)
			return startsID || contains([]string{word}, cmp.Or(r.Title, r.FirstRequest), r.Agent, r.Reason, r.LastMessage, r.State.Words())
		}, nil
	}
	values := strings.FieldsFunc(strings.TrimSpace(strings.ReplaceAll(m[2], `"`, "")), func(r rune) bool { return r == ',' })
	if len(values) == 0 && slices.Contains([]string{"state", "agent", "source", "tool"}, m[1]) {
		return nil, nil
	}
	switch m[1] {
	case "state":
		return parseStates(values)
	case "agent":
		return func(r *model.Row) bool { return contains(values, r.Agent, r.AgentID) }, nil
	case "source":
		return func(r *model.Row) bool { return contains(values, r.Source) }, nil
	case "tool":
		return func(r *model.Row) bool {
			return slices.ContainsFunc(r.Tools, func(t model.ToolCount) bool { return contains(values, t.Tool) })
		}, nil
	}
	return nil, fmt.Errorf("%q is not a field: use state:, agent:, source:, tool: or cost>, or put the word in quotes", m[1]+":")
}

func contains(values []string, fields ...string) bool {
	for _, field := range fields {
		field = strings.ToLower(field)
		if slices.ContainsFunc(values, func(v string) bool { return strings.Contains(field, v) }) {
			return true
		}
	}
	return false
}

// parseStates accepts a prefix of a state's name.
func parseStates(values []string) (func(*model.Row) bool, error) {
	var states []model.State
	for _, value := range values {
		before := len(states)
		var names []string
		for _, state := range model.States() {
			names = append(names, string(state))
			if strings.HasPrefix(string(state), strings.NewReplacer("-", "_", " ", "_").Replace(value)) {
				states = append(states, state)
			}
		}
		if len(states) == before {
			return nil, fmt.Errorf("%q is not a state: the states are %s", value, strings.Join(names, ", "))
		}
	}
	return func(r *model.Row) bool { return slices.Contains(states, r.State) }, nil
}

// parseCost never matches a cost that is not known.
func parseCost(comparison, amount string) (func(*model.Row) bool, error) {
	limit, err := model.ParseDollars(amount)
	return func(r *model.Row) bool {
		cost := r.Cost.Cents
		return r.Cost.Known && (cost == limit && strings.HasSuffix(comparison, "=") ||
			cost > limit && comparison[0] == '>' || cost < limit && comparison[0] == '<')
	}, err
}
