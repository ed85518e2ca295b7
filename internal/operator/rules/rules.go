// Package rules answers calls by narrow rules that the operator wrote.
// Whatever a rule cannot be sure of goes to a person.
package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// maxText bounds the command or path that is matched. A longer one goes to a person.
const maxText = 16 << 10

// Rule gives one verdict to the calls that meet all of its conditions.
type Rule struct {
	Name    string        `yaml:"name"`
	Verdict model.Verdict `yaml:"verdict"`
	Source  string        `yaml:"source,omitempty"`
	Agent   string        `yaml:"agent,omitempty"`
	Tool    string        `yaml:"tool"`
	// Command is a shell command. A last word of * stands for any further words.
	Command string `yaml:"command,omitempty"`
	// Path is a glob for the file that the call names.
	Path string `yaml:"path,omitempty"`
	// Input gives the exact values of other fields, or * for any.
	Input Fields `yaml:"input,omitempty"`
	// Reason is what a deny tells the agent.
	Reason  string    `yaml:"reason,omitempty"`
	Expires time.Time `yaml:"expires,omitempty"`
}

// Fields holds values by field name. An empty set asks for an input with no other fields.
type Fields map[string]string

// IsZero keeps an empty set from being left out when a rule is saved.
func (f Fields) IsZero() bool { return f == nil }

// Check says what is wrong with the rule, if anything.
func (r Rule) Check() error {
	switch {
	case r.Verdict != model.Allow && r.Verdict != model.Deny:
		return errors.New("a rule's verdict is allow or deny")
	case r.Tool == "":
		return errors.New("a rule needs a tool")
	case r.Verdict == model.Allow && r.Command == "" && r.Path == "" && r.Input == nil:
		return errors.New("an allow rule needs a command, a path or an input, so that it stays narrow")
	case r.Verdict == model.Allow && r.Input["command"] == "*":
		return errors.New("that would allow every command: name one with command")
	}
	for _, field := range slices.Sorted(maps.Keys(r.Input)) {
		if field == "command" && r.Command != "" || slices.Contains(pathFields, field) && r.Path != "" {
			return fmt.Errorf("the rule speaks of %s twice: take it out of input", field)
		}
	}
	if r.Command != "" {
		if _, err := commandPattern(r.Command); err != nil {
			return err
		}
	}
	if _, err := pathPattern(r.Path, 0); err != nil {
		return fmt.Errorf("the path %q is not a glob: %w", r.Path, err)
	}
	return nil
}

// Decide returns the rule that answers a call. A deny wins over any allow.
func Decide(all []Rule, row *model.Row, call model.Call, now time.Time) (Rule, bool) {
	if call.Need() != model.NeedsVerdict {
		return Rule{}, false
	}
	for _, verdict := range []model.Verdict{model.Deny, model.Allow} {
		for _, r := range all {
			if r.Verdict == verdict && r.inScope(row, call, now) && r.matches(call) {
				return r, true
			}
		}
	}
	return Rule{}, false
}

func (r Rule) inScope(row *model.Row, call model.Call, now time.Time) bool {
	return (r.Expires.IsZero() || now.Before(r.Expires)) && strings.EqualFold(r.Tool, call.Name()) &&
		(r.Source == "" || strings.EqualFold(r.Source, row.Source)) &&
		(r.Agent == "" || strings.EqualFold(r.Agent, row.Agent) || r.Agent == row.AgentID)
}

var (
	pathFields = []string{"file_path", "path", "notebook_path"}
	// These say nothing of what a command does, or of which file is touched.
	besideCommand = []string{"description", "timeout", "timeout_ms"}
	besidePath    = []string{"content", "old_string", "new_string", "replace_all", "offset", "limit", "view_range"}
)

func (r Rule) matches(call model.Call) bool {
	input, allow := gjson.Parse(call.Input), r.Verdict == model.Allow
	if allow && (!input.IsObject() || call.DeniedBefore) {
		return false
	}
	if r.Input != nil && len(r.Input) == 0 && r.Command+r.Path == "" {
		return input.IsObject() && len(input.Map()) == 0
	}
	var met, seen []string
	unexplained := false
	input.ForEach(func(key, value gjson.Result) bool {
		condition, holds := r.judge(key.Str, value)
		if holds {
			met = append(met, condition)
		}
		// A field that the rule does not speak of, or one given twice, could change what the call does.
		if allow {
			unexplained, seen = !holds || slices.Contains(seen, key.Str), append(seen, key.Str)
		}
		return !unexplained
	})
	for field := range r.Input {
		if !slices.Contains(met, "input."+field) {
			return false
		}
	}
	return !unexplained && (r.Command == "" || slices.Contains(met, "command")) && (r.Path == "" || slices.Contains(met, "path"))
}

// judge names the condition that speaks of a field, and says whether the field meets it.
func (r Rule) judge(field string, value gjson.Result) (condition string, holds bool) {
	meets := func(pattern string, allows, denies func(pattern, text string) bool) bool {
		if value.Type != gjson.String || len(value.Str) > maxText {
			return false
		}
		if r.Verdict == model.Allow {
			return safetext.Line(value.Str) == value.Str && allows(pattern, value.Str)
		}
		return denies(pattern, value.Str)
	}
	want, named := r.Input[field]
	switch {
	case field == "command" && r.Command != "":
		return "command", meets(r.Command, allowsCommand, deniesCommand)
	case slices.Contains(pathFields, field) && r.Path != "":
		return "path", meets(r.Path, allowsPath, deniesPath)
	case named:
		return "input." + field, want == "*" || want == fieldText(value)
	}
	return "", r.Command != "" && slices.Contains(besideCommand, field) || r.Path != "" && slices.Contains(besidePath, field)
}

func fieldText(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Get("@ugly").Raw
}
