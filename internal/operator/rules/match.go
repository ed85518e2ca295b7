package rules

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// allows is strict: every condition holds, and the input has nothing else that could change what the call does.
func (r *compiledRule) allows(input *callInput) bool {
	if r.broken || !input.known || input.repeats {
		return false
	}
	if r.Command != "" && (len(input.commands) != 1 || !r.command.allows(input.commands[0])) {
		return false
	}
	if r.Path != "" && len(input.paths) == 0 {
		return false
	}
	named := 0
	for _, f := range input.fields {
		want, isNamed := r.Input[f.name]
		var holds bool
		switch {
		case isNamed:
			named++
			holds = want == "*" || want == fieldText(f.value)
		case r.Path != "" && slices.Contains(pathFields, f.name):
			holds = f.value.Type == gjson.String && r.path.allows(f.value.Str)
		default:
			holds = r.covers(f.name)
		}
		if !holds {
			return false
		}
	}
	return named == len(r.Input)
}

// covers reports whether the rule's command or path accounts for a field, so that its input need not name it.
func (r Rule) covers(field string) bool {
	return field == labelsField || r.Command != "" && (field == "command" || slices.Contains(besideCommand, field)) ||
		r.Path != "" && (slices.Contains(pathFields, field) || slices.Contains(besidePath, field))
}

// denies is broad: it ignores the fields that the rule does not name.
func (r *compiledRule) denies(input *callInput) certainty {
	if r.broken {
		return mightApply
	}
	wantsNoFields := r.Input != nil && len(r.Input) == 0 && r.Command == "" && r.Path == ""
	if wantsNoFields && (!input.known || len(input.fields) > 0) {
		return doesNotApply
	}
	result := applies
	if r.Command != "" {
		result = min(result, deniesAny(input.commands, r.command.denies))
	}
	if r.Path != "" {
		result = min(result, deniesAny(input.paths, r.path.denies))
	}
	for name, want := range r.Input {
		result = min(result, deniesField(input, name, want))
	}
	return result
}

// deniesAny judges each value of a field. With none, the call may hold the same thing in a form that we cannot read.
func deniesAny[T any](values []T, denies func(T) certainty) certainty {
	if len(values) == 0 {
		return mightApply
	}
	result := doesNotApply
	for _, value := range values {
		result = max(result, denies(value))
	}
	return result
}

func deniesField(input *callInput, name, want string) certainty {
	result := doesNotApply
	for _, f := range input.fields {
		if f.name != name {
			continue
		}
		text := fieldText(f.value)
		if want == "*" || want == text {
			return applies
		}
		if strings.EqualFold(strings.TrimSpace(text), want) {
			result = mightApply
		}
	}
	return result
}
