package render

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/text"
)

// maxDiffBytes bounds the texts that are compared. Larger ones show as all removed and all added.
const maxDiffBytes = 256 << 10

// Input lays out a call's whole input: a command as a command, an edit
// as a diff, and every other field as JSON.
func Input(input string) []Passage {
	parsed := gjson.Parse(input)
	fields := map[string]gjson.Result{}
	var names []string
	parsed.ForEach(func(key, value gjson.Result) bool {
		names, fields[key.Str] = append(names, key.Str), value
		return true
	})
	// Of a field given twice, nobody knows which the tool takes, so both must show.
	if !parsed.IsObject() || len(names) != len(fields) {
		return []Passage{PassageOf(text.Plain, PrettyJSON(input))}
	}
	has := func(name string) bool { return fields[name].Type == gjson.String }
	take := func(candidates ...string) (string, bool) {
		for _, name := range candidates {
			if has(name) {
				value := fields[name].Str
				delete(fields, name)
				return value, true
			}
		}
		return "", false
	}
	var passages []Passage
	edits := has("new_string") || has("new_str") || has("file_text") || has("content")
	switch {
	case edits && (has("file_path") || has("path")):
		path, _ := take("file_path", "path")
		before, replaces := take("old_string", "old_str")
		after, _ := take("new_string", "new_str", "file_text", "content")
		verb := "write "
		if replaces {
			verb = "edit "
		}
		passages = append([]Passage{PassageOf(text.Bold, verb+safetext.Line(path))}, diff(before, after)...)
	case has("command"):
		command, _ := take("command")
		passages = []Passage{{Sign: text.Dim.Span("$"), Spans: []text.Span{text.Bold.Span(command)}}}
	default:
		return []Passage{PassageOf(text.Plain, PrettyJSON(input))}
	}
	var rest []string
	for _, name := range names {
		if fields[name].Exists() {
			rest = append(rest, string(gjson.AppendJSONString(nil, name))+":"+fields[name].Raw)
		}
	}
	if len(rest) > 0 {
		passages = append(passages, Passage{}, PassageOf(text.Plain, PrettyJSON("{"+strings.Join(rest, ",")+"}")))
	}
	return passages
}

// PrettyJSON indents JSON.
func PrettyJSON(raw string) string { return strings.TrimSpace(gjson.Get(raw, "@pretty").Raw) }

// diff shows every line of both texts.
func diff(before, after string) []Passage {
	var passages []Passage
	add := func(sign string, style text.Style, lines string) {
		for line := range strings.Lines(lines) {
			passages = append(passages, Passage{style.Span(sign), []text.Span{style.Span(strings.TrimSuffix(line, "\n"))}})
		}
	}
	edits := []udiff.Edit{{Start: 0, End: len(before), New: after}}
	if len(before)+len(after) <= maxDiffBytes {
		edits = udiff.Lines(before, after)
	}
	at := 0
	for _, edit := range edits {
		add("", text.Plain, before[at:edit.Start])
		add("-", text.Danger, before[edit.Start:edit.End])
		add("+", text.Good, edit.New)
		at = edit.End
	}
	add("", text.Plain, before[at:])
	return passages
}
