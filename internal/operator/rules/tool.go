package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"blaiseboard/model"
)

const (
	moveTool   = "move"
	deleteTool = "delete"
)

// The built-in tools, by what they do. The names are in lower case.
var (
	editors   = strings.Fields("edit write multiedit notebookedit patch apply_patch")
	changers  = append([]string{moveTool, deleteTool}, editors...)
	readers   = strings.Fields("read notebookread grep search")
	listers   = strings.Fields("glob ls list")
	fileTools = slices.Concat(changers, readers, listers)
	shells    = strings.Fields("bash shell sh execute exec terminal")
	// hostedTools are the names that a custom tool must not pass for.
	hostedTools = strings.Fields("bash read write edit glob grep web_fetch web_search move delete")
)

// toolPattern holds the names that a rule's tool stands for.
type toolPattern []string

func parseToolPattern(text string, verdict model.Verdict) (toolPattern, error) {
	switch {
	case strings.Contains(text, "("):
		return nil, fmt.Errorf("no tool is named %q: give the name alone, and the rest as command or path", text)
	case verdict == model.Allow && strings.Contains(text, "*"):
		return nil, errors.New("an allow rule names each of its tools, with no *")
	}
	separates := func(r rune) bool { return r == ',' || verdict == model.Deny && (r == '|' || unicode.IsSpace(r)) }
	names := toolPattern{text}
	for _, name := range strings.FieldsFunc(text, separates) {
		names = append(names, strings.TrimSpace(name))
	}
	if len(names) == 1 {
		return nil, errors.New("a rule needs a tool")
	}
	return names, nil
}

// allows takes the name as it is written, or in lower case. A look-alike is another tool.
func (p toolPattern) allows(tool string) bool {
	return slices.ContainsFunc(p, func(name string) bool { return tool == name || tool == strings.ToLower(name) })
}

// passesForAnother reports whether a call's tool has the name of a built-in one, or of a tool server's, and is not that.
func passesForAnother(call model.Call) bool {
	isHosted := slices.ContainsFunc(hostedTools, func(name string) bool { return strings.EqualFold(name, call.Tool) })
	return call.Custom && (isHosted || strings.Contains(call.Tool, "/"))
}

// denies ignores letter case, and knows the other spellings of a tool's name.
func (p toolPattern) denies(tool string) certainty {
	tool = strings.ToLower(tool)
	result := doesNotApply
	for _, name := range p {
		name = strings.ToLower(name)
		fits, _ := path.Match(name, tool) // A name that is no glob is compared as it is.
		switch {
		case fits, name == "*", strings.EqualFold(name, tool), name == "mcp__"+strings.Replace(tool, "/", "__", 1):
			return applies
		case name == path.Base(tool), slices.Contains(shells, name) && slices.Contains(shells, tool):
			result = mightApply
		}
	}
	return result
}

func (p toolPattern) hasAny(tools ...string) bool {
	return slices.ContainsFunc(tools, func(tool string) bool { return p.denies(tool) == applies })
}

// deniesOnPath is wider than denies, as another tool can do the same to a file.
func (p toolPattern) deniesOnPath(tool string) certainty {
	tool = strings.ToLower(tool)
	guardsChanges, guardsReads := p.hasAny(editors...), p.hasAny("read")
	switch {
	case guardsChanges && slices.Contains(changers, tool), guardsReads && slices.Contains(readers, tool), p.hasAny(deleteTool) && tool == moveTool:
		return applies
	case guardsReads && tool == moveTool, !slices.Contains(fileTools, tool) && p.hasAny(fileTools...):
		return max(mightApply, p.denies(tool))
	}
	return p.denies(tool)
}

// takesOnlyFiles reports whether none of the tools runs a command.
func (p toolPattern) takesOnlyFiles() bool {
	return !slices.ContainsFunc(p[1:], func(name string) bool { return !slices.Contains(fileTools, strings.ToLower(name)) })
}
