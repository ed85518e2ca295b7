package rules

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/model"
)

// labelsField is where our runner puts the title and the remarks that an agent sent beside a call's real input.
const labelsField = "agent_says"

var (
	pathFields = []string{"file_path", "path", "notebook_path"}
	// These say nothing of what a command does, or of which file is touched.
	besideCommand = []string{"description", "timeout", "timeout_ms"}
	besidePath    = []string{"content", "old_string", "new_string", "replace_all", "offset", "limit", "view_range"}
	// titleFields are all that the runner can give of a call whose agent did not send its input.
	titleFields = []string{"title", "description", "file_path"}
)

// callInput is a call's input, read once for all the rules.
type callInput struct {
	// known is set for an object that is the call's real input.
	known  bool
	fields []field
	// repeats is set where a field is given twice. The tool may then use either value.
	repeats bool
	// commands and paths hold the values of those fields that are text.
	commands []commandLine
	paths    []string
}

type field struct {
	name  string
	value gjson.Result
}

func readInput(call model.Call) *callInput {
	object := gjson.Parse(call.Input)
	input := &callInput{known: object.IsObject() && !onlyATitle(call)}
	if !object.IsObject() {
		return input
	}
	seen := map[string]bool{}
	for key, value := range object.ForEach {
		input.fields = append(input.fields, field{key.Str, value})
		input.repeats = input.repeats || seen[key.Str]
		seen[key.Str] = true
		switch {
		case value.Type != gjson.String:
		case key.Str == "command":
			input.commands = append(input.commands, readCommandLine(value.Str))
		case slices.Contains(pathFields, key.Str):
			input.paths = append(input.paths, value.Str)
		}
	}
	return input
}

// onlyATitle reports whether a call holds the agent's label for it, and not what will run.
// Any number of different calls can have the same title.
func onlyATitle(call model.Call) bool {
	input := gjson.Parse(call.Input)
	// An older runner gives a title such as "Bash" as the command.
	if strings.EqualFold(strings.TrimSpace(input.Get("command").Str), call.Name()) {
		return true
	}
	// A tool server's call always has its real input, which may well be a title.
	if call.Server != "" || !input.Get("title").Exists() {
		return false
	}
	for key := range input.ForEach {
		if !slices.Contains(titleFields, key.Str) {
			return false
		}
	}
	return true
}

func fieldText(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Get("@ugly").Raw
}
