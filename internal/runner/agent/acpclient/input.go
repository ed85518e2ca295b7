package acpclient

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
)

// labelsField holds the agent's titles and remarks. Rules ignore it, since it does not change what the call does.
const labelsField = "agent_says"

// The field names that agents commonly use.
var (
	commandFields = []string{"command", "cmd", "commandLine", "command_line", "CommandLine", "shell_command"}
	shellTools    = []string{"bash", "sh", "shell", "execute", "exec", "exec_command", "execute_command", "run_command", "run_shell_command", "terminal"}
	pathFields    = []string{"file_path", "path", "filePath", "absolute_path"}
	changeFields  = []string{"edits", "content", "old_string", "new_string", "oldString", "newString", "oldText", "newText"}
)

// fields is a call's input, in the agent's order. A key that the agent gave twice stays twice.
type fields []field

type field struct {
	key   string
	value gjson.Result
}

func (f fields) index(keys ...string) int {
	for _, key := range keys {
		if i := slices.IndexFunc(f, func(given field) bool { return given.key == key }); i >= 0 {
			return i
		}
	}
	return -1
}

func (f fields) has(keys ...string) bool { return f.index(keys...) >= 0 }

// hasText reports whether some field's value is exactly this text.
func (f fields) hasText(text string) bool {
	return slices.ContainsFunc(f, func(given field) bool { return given.value.Type == gjson.String && given.value.Str == text })
}

// freeKey returns key, or a longer one if the agent uses that itself.
func (f fields) freeKey(key string) string {
	for f.has(key) {
		key += "_"
	}
	return key
}

func (f *fields) add(key string, value any) {
	encoded, _ := wire.Encode(value) // Only text and JSON that was already read come here.
	*f = append(*f, field{f.freeKey(key), gjson.ParseBytes(encoded)})
}

func (f fields) encode() json.RawMessage {
	members := make([]string, len(f))
	for i, given := range f {
		members[i] = string(gjson.AppendJSONString(nil, given.key)) + ":" + given.value.Raw
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}

type edit struct {
	FilePath  string `json:"file_path"`
	OldString string `json:"old_string"`
	NewString string `json:"new_string"`
}

// labels is what an agent said of a call, beyond what its input shows.
type labels struct {
	Title     string   `json:"title,omitempty"`
	Text      string   `json:"text,omitempty"`
	Locations []string `json:"locations,omitempty"`
}

// describe gives a call the names that the hosted tools use, so that a board shows a command as
// a command and a diff as a diff. Nothing that the agent sent is lost, and nothing is made up.
func (s *said) describe() agent.Call {
	input := s.realInput()
	tool := s.tool(input)
	if tool == "bash" {
		input[input.index(commandFields...)].key = "command"
	}
	s.addEdits(&input)
	extra := s.labelsBeyond(input)
	// If a call has no command and no path, a text may be the only thing that says what it does, so rules must not ignore
	// it.
	if len(input) > 0 && extra.Text != "" && !input.has("command", "file_path", "path") {
		input.add("agent_text", extra.Text)
		extra.Text = ""
	}
	switch {
	case len(input) == 0:
		input = labelsAsInput(extra)
	case extra.Title != "" || extra.Text != "" || extra.Locations != nil:
		input.add(labelsField, extra)
	}
	return agent.Call{Tool: tool, Input: input.encode()}
}

// realInput returns the fields of rawInput. Where the agent gave two that differ, both are kept.
func (s *said) realInput() fields {
	var input fields
	versions := s.rawInput.values()
	switch newest := s.rawInput.value(); {
	case newest.IsObject():
		for key, value := range newest.ForEach {
			input = append(input, field{key.Str, value})
		}
	case newest.Exists():
		input = fields{{"input", newest}}
	}
	for input.has(labelsField) {
		input[input.index(labelsField)].key = input.freeKey(labelsField)
	}
	if len(versions) > 1 {
		input.add("earlier_input", json.RawMessage(versions[1].Raw))
	}
	return input
}

// tool names the call bash only where it has a command.
func (s *said) tool(input fields) string {
	name := strings.ToLower(cmp.Or(s.name.value().Str, s.kind.value().Str, "other"))
	changesAFile := s.diffs.value().Exists() || input.has(pathFields...) && input.has(changeFields...)
	switch {
	case !slices.Contains(shellTools, name):
		return name
	case input.has(commandFields...):
		return "bash"
	case changesAFile:
		return "edit"
	case name == "bash":
		return "execute"
	}
	return name
}

// addEdits adds each diff that the input does not already show.
func (s *said) addEdits(input *fields) {
	var edits []edit
	for _, version := range s.diffs.values() {
		for _, diff := range version.Array() {
			next := edit{diff.Get("path").Str, diff.Get("oldText").Str, diff.Get("newText").Str}
			shown := input.hasText(next.FilePath) && input.hasText(next.NewString) && (next.OldString == "" || input.hasText(next.OldString))
			if !shown {
				edits = append(edits, next)
			}
		}
	}
	if len(edits) > 0 && len(*input) == 0 {
		input.add("file_path", edits[0].FilePath)
		input.add("old_string", edits[0].OldString)
		input.add("new_string", edits[0].NewString)
		edits = edits[1:]
	}
	if len(edits) > 0 {
		input.add("more_edits", edits)
	}
}

// labelsBeyond returns the titles, texts and locations that do not just repeat the input.
func (s *said) labelsBeyond(input fields) labels {
	var titles, texts, paths []string
	for _, title := range s.title.values() {
		if !input.hasText(title.String()) {
			titles = append(titles, title.String())
		}
	}
	for _, text := range s.texts {
		repeatsInput := input.hasText(text) || gjson.Valid(text) && sameJSON(text, s.rawInput.value().Raw)
		if !repeatsInput {
			texts = append(texts, text)
		}
	}
	for _, version := range s.locations.values() {
		for _, path := range version.Array() {
			if !input.hasText(path.Str) {
				paths = append(paths, path.Str)
			}
		}
	}
	return labels{Title: strings.Join(titles, "\n"), Text: strings.Join(texts, "\n"), Locations: slices.Compact(paths)}
}

// labelsAsInput is for a call whose real input never came. A title may be as vague as "Bash",
// so it is never given as the command. Rules know this shape, and allow no call that has it.
func labelsAsInput(known labels) fields {
	var input fields
	input.add("title", known.Title)
	description := known.Text
	if len(known.Locations) > 0 {
		input.add("file_path", known.Locations[0])
	}
	if len(known.Locations) > 1 {
		description = strings.TrimSpace(description + "\nLocations: " + strings.Join(known.Locations, ", "))
	}
	if description != "" {
		input.add("description", description)
	}
	return input
}

// shortened reports whether part of the input was cut on its way here.
func shortened(call agent.Call) bool { return wasCut(string(call.Input)) }
