// Package rules answers calls by narrow rules that the operator wrote.
// Whatever a rule cannot be sure of goes to a person.
package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"blaiseboard/model"
)

// maxText bounds the command or path that is matched. A longer one goes to a person.
const maxText = 16 << 10

// Rule gives one verdict to the calls that meet all of its conditions.
type Rule struct {
	Name    string        `yaml:"name"`
	Verdict model.Verdict `yaml:"verdict"`
	Source  string        `yaml:"source,omitempty"`
	// SourceID, if set, limits the rule to that source, whatever it is called.
	SourceID model.SourceID `yaml:"source_id,omitempty"`
	Agent    string         `yaml:"agent,omitempty"`
	Tool     string         `yaml:"tool"`
	// Command is a shell command. A last word of * stands for any further words.
	Command string `yaml:"command,omitempty"`
	// Path is a glob for the file that the call names.
	Path string `yaml:"path,omitempty"`
	// Input gives the exact values of other fields, or * for any.
	Input Fields `yaml:"input,omitempty"`
	// Files gives the digest of each file that an allowed command runs. The rule holds only while they are the same.
	Files map[string]string `yaml:"files,omitempty"`
	// Reason is what a deny tells the agent.
	Reason  string    `yaml:"reason,omitempty"`
	Expires time.Time `yaml:"expires,omitempty"`
	// DraftedFrom is the session whose call the rule quotes.
	DraftedFrom string `yaml:"drafted_from,omitempty"`

	// draftedIn is the directory of a draft whose Files have no digests yet. See [Rule.Pinned].
	draftedIn string
	// userHome is one more place that ~ stands for. See [Rule.WithHome].
	userHome string
}

// WithHome returns the rule for a user whose home directory may be in an unusual place.
func (r Rule) WithHome(directory string) Rule {
	if path.IsAbs(directory) && (strings.Contains(r.Path, "~") || strings.Contains(r.Path, "HOME")) {
		r.userHome = directory
	}
	return r
}

// Fields holds values by field name. An empty set asks for an input with no other fields.
type Fields map[string]string

// IsZero keeps an empty set from being left out when a rule is saved.
func (f Fields) IsZero() bool { return f == nil }

// Expired reports whether the rule does nothing any more.
func (r Rule) Expired(now time.Time) bool { return !r.Expires.IsZero() && !now.Before(r.Expires) }

// Check says what is wrong with the rule, if anything.
func (r Rule) Check() error {
	_, err := compile(r)
	return cmp.Or(r.CheckShape(), err)
}

// CheckShape is [Rule.Check] but for the text of the tool, the command and the path. It is safe to use a rule that passes it.
func (r Rule) CheckShape() error {
	switch {
	case r.Verdict != model.Allow && r.Verdict != model.Deny:
		return errors.New("a rule's verdict is allow or deny")
	case r.Tool == "":
		return errors.New("a rule needs a tool")
	case r.Verdict == model.Allow && r.Command == "" && r.Path == "" && r.Input == nil:
		return errors.New("an allow rule needs a command, a path or an input, so that it stays narrow")
	case r.Verdict == model.Allow && r.Input["command"] == "*":
		return errors.New("that would allow every command: name one with command")
	case r.Files != nil && (r.Verdict != model.Allow || r.Command == ""):
		return errors.New("files is for a rule that allows a command")
	}
	for _, field := range slices.Sorted(maps.Keys(r.Input)) {
		if field == "command" && r.Command != "" || slices.Contains([]string{"file_path", "path", "notebook_path"}, field) && r.Path != "" {
			return fmt.Errorf("the rule gives %s twice: remove it from input", field)
		}
	}
	return nil
}
