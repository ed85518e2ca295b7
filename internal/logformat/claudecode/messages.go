package claudecode

import (
	"slices"
	"strings"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// localPrefixes start the texts that record what ran in the terminal itself. They start no turn.
var localPrefixes = []string{"<command-name>", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<user-memory-input>"}

func (r *reader) readUser(thread *agentlog.Thread, record agentlog.Value, id string) {
	content := record.Get("message").Get("content")
	hasResults := false
	for block := range content.All() {
		if block.Get("type").Is("tool_result") {
			r.readToolResult(thread, record, block, id)
			hasResults, id = true, ""
		}
	}
	switch text := content.FirstText(); {
	case text.HasPrefix("[Request interrupted by user"):
		thread.Interrupt()
	case hasResults || record.Get("isCompactSummary").True():
	case text.HasPrefix("Stop hook feedback"):
		thread.Prompt(id, content.Raw())
	case !record.Get("isMeta").True() && !record.Get("isSynthetic").True():
		r.readWords(thread, content, id)
	}
}

// readWords separates what the person typed from the texts that Claude Code logs as user messages.
func (r *reader) readWords(thread *agentlog.Thread, content agentlog.Value, id string) {
	switch text := content.FirstText(); {
	case !content.Exists() || slices.ContainsFunc(localPrefixes, text.HasPrefix):
	case text.HasPrefix("<task-notification>"):
		thread.Prompt(id, content.Raw())
		r.agents.ended(thread, element(text.Str(), "task-id"), element(text.Str(), "status"))
	case text.HasPrefix("<command-message>"):
		// A slash command that is a prompt for the model has its tags in this order.
		command := element(text.Str(), "command-name") + " " + element(text.Str(), "command-args")
		thread.Request(id, agentlog.Quote(strings.TrimSpace(command)))
	default:
		thread.Request(id, content.Raw())
	}
}

// element returns what stands between <tag> and </tag>.
func element(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return inside
}

func (r *reader) readToolResult(thread *agentlog.Thread, record, block agentlog.Value, id string) {
	call, content, failed := block.Get("tool_use_id").Str(), block.Get("content"), block.Get("is_error").True()
	outcome := record.Get("toolUseResult").Or(record.Get("tool_use_result"))
	switch denial := record.Get("toolDenialKind"); {
	case !failed:
	case denial.Is("permission-rule"), denial.HasPrefix("automode-"):
		thread.Blocked(call, denial.Str())
	case denial.Exists() && !denial.Is("user-rejected"):
	case denial.Exists(), outcome.Is("User rejected tool use"), content.FirstText().HasPrefix("The user doesn't want to proceed with this tool use"):
		thread.Denied(call)
	}
	thread.Result(id, call, content.Raw(), failed)
	r.agents.returned(thread, call, outcome, failed)
}

func (r *reader) readAssistant(thread *agentlog.Thread, record agentlog.Value, id string) {
	message := record.Get("message")
	content := message.Get("content")
	switch {
	case record.Get("isApiErrorMessage").True() || r.stream && record.Get("error").IsString():
		thread.Fail(content.Text())
		return
	case message.Get("model").Is("<synthetic>") && content.FirstText().Is("No response requested."):
		return
	}
	usage := message.Get("usage")
	thread.Reply(message.Get("id").Str(), model.Tokens{
		Input: usage.Get("input_tokens").Count(), Output: usage.Get("output_tokens").Count(),
		CacheRead: usage.Get("cache_read_input_tokens").Count(), CacheWrite: usage.Get("cache_creation_input_tokens").Count(),
	})
	thread.Start()
	endsInText := content.IsString()
	if endsInText {
		thread.Say(id, content.Raw())
	}
	for block := range content.All() {
		r.readBlock(thread, block, id)
		endsInText, id = block.Get("type").Is("text"), ""
	}
	// Each block of a reply has a line of its own with the reply's stop reason, and the thinking comes first.
	switch stop := message.Get("stop_reason"); {
	case r.stream:
	case stop.Is("end_turn") && endsInText:
		thread.End(model.StopEndTurn)
	case stop.Is("refusal"):
		thread.End(model.StopRefusal)
	}
}

func (r *reader) readBlock(thread *agentlog.Thread, block agentlog.Value, id string) {
	switch block.Get("type").Str() {
	case "text":
		thread.Say(id, block.Get("text").Raw())
	case "thinking", "redacted_thinking":
		thread.Think(id)
	case "tool_use":
		call, name, input := block.Get("id").Str(), block.Get("name").Str(), block.Get("input")
		thread.Call(call, toolOf(name, input))
		if name == "Agent" || name == "Task" {
			r.agents.called(call, input)
		}
	}
}

// ourNames gives the protocol's names for the tools that it has too. Their inputs are alike already.
var ourNames = map[string]string{
	"Bash": "bash", "Edit": "edit", "Write": "write", "Read": "read",
	"Glob": "glob", "Grep": "grep", "WebFetch": "web_fetch", "WebSearch": "web_search",
}

func toolOf(name string, input agentlog.Value) agentlog.Tool {
	if ours, known := ourNames[name]; known {
		return agentlog.Tool{Name: ours, Input: input.Raw()}
	}
	var edits []agentlog.Edit
	if name == "MultiEdit" {
		path := input.Get("file_path").Str()
		for edit := range input.Get("edits").All() {
			edits = append(edits, agentlog.Edit{
				Path: path, Old: new(edit.Get("old_string").Str()), New: new(edit.Get("new_string").Str()), ReplaceAll: edit.Get("replace_all").True(),
			})
		}
	}
	if len(edits) > 0 && len(edits[0].Path) <= agentlog.MaxPath {
		return agentlog.Edits(edits)
	}
	return agentlog.Named(name, input.Raw())
}
