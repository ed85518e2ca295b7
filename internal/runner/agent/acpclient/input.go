package acpclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
)

// fields is a call's input. Its keys are the agent's own.
type fields map[string]json.RawMessage

// setIfAbsent sets a field that the agent left out.
func (f fields) setIfAbsent(key string, value any) {
	if _, given := f[key]; !given {
		f[key], _ = wire.Encode(value)
	}
}

type edit struct {
	FilePath  string `json:"file_path"`
	OldString string `json:"old_string"`
	NewString string `json:"new_string"`
}

// describe gives a call the names that the hosted tools use, so that a board shows
// a command as a command and a diff as a diff. Nothing that the agent sent is lost.
func (call *toolCall) describe(asking bool) agent.Call {
	input := fields{}
	if raw := gjson.ParseBytes(call.rawInput); raw.IsObject() {
		_ = json.Unmarshal(call.rawInput, &input)
	} else if raw.Type != gjson.Null {
		input["input"] = call.rawInput
	}
	bare := len(input) == 0
	edits := call.edits()
	switch {
	case len(edits) > 0:
		input.setIfAbsent("file_path", edits[0].FilePath)
		input.setIfAbsent("old_string", edits[0].OldString)
		input.setIfAbsent("new_string", edits[0].NewString)
		if content := gjson.ParseBytes(input["content"]); content.Type == gjson.String && content.Str == gjson.ParseBytes(input["new_string"]).Str {
			delete(input, "content")
		}
		if len(edits) > 1 {
			input.setIfAbsent("more_edits", edits[1:])
		}
	case bare:
		// A title may be as vague as "Bash", so it is never given as the command.
		input.setIfAbsent("title", call.title)
		if len(call.locations) > 0 {
			input.setIfAbsent("file_path", call.locations[0].Path)
		}
	}
	// Before a call runs, its content says what it is for. Afterwards it is the result.
	if about := call.text(); asking && bare && about != "" {
		input.setIfAbsent("description", about)
	}
	encoded, _ := wire.Encode(input)
	return agent.Call{Tool: call.tool(), Input: encoded}
}

func (call *toolCall) tool() string {
	if call.name == "" && call.kind == acp.ToolKindExecute {
		return "bash"
	}
	return strings.ToLower(cmp.Or(call.name, string(call.kind), string(acp.ToolKindOther)))
}

func (call *toolCall) edits() []edit {
	var edits []edit
	for _, item := range call.content {
		if d := item.Diff; d != nil {
			edits = append(edits, edit{d.Path, orZero(d.OldText), d.NewText})
		}
	}
	return edits
}

func (call *toolCall) text() string {
	var parts []string
	for _, item := range call.content {
		if item.Content != nil {
			parts = append(parts, words(item.Content.Content))
		}
	}
	return strings.Join(parts, "\n")
}

// result prefers the raw output, since the content is the same text dressed in Markdown.
func (call *toolCall) result() string {
	raw := gjson.ParseBytes(call.rawOutput)
	text := cmp.Or(raw.Str, call.text())
	if text == "" && raw.Type == gjson.JSON {
		return raw.Raw
	}
	return text
}

// shortened reports whether part of the input was cut on its way here.
func shortened(call agent.Call) bool { return bytes.Contains(call.Input, []byte(cutMark)) }
