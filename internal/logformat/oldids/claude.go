package oldids

import (
	"cmp"
	"slices"
	"strings"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

type claude struct {
	*counter
	stream, hasPrimary bool
	seen               map[string]bool
	named              map[*thread]bool
	titles             map[*thread]string
	byCall, byPrompt   map[string]*task
}

type task struct {
	prompt     string
	background bool
	thread     *thread
}

func newClaude(c *counter, stream bool) *claude {
	return &claude{
		counter: c, stream: stream, seen: map[string]bool{}, named: map[*thread]bool{}, titles: map[*thread]string{},
		byCall: map[string]*task{}, byPrompt: map[string]*task{},
	}
}

func (r *claude) read(record agentlog.Value, file string) {
	t, id := r.threadOf(record, file), record.Get("uuid").Str()
	key := id + record.Get("sessionId").Str()
	if t == nil || id != "" && r.seen[key] {
		return
	}
	r.seen[key] = true
	switch kind := record.Get("type").Str(); kind {
	case "user":
		r.user(t, record, id)
	case "assistant":
		r.assistant(t, record, id)
	case "system":
		r.system(t, record)
	case "result":
		r.result(t, record)
	case "attachment":
		if queued := record.Get("attachment"); queued.Get("type").Is("queued_command") && t.inTurn() {
			r.words(t, queued.Get("prompt"), id)
		}
	case "custom-title", "ai-title":
		r.named[t] = r.named[t] || kind == "custom-title"
		if title := record.Get("customTitle").Or(record.Get("aiTitle")).Str(); title != r.titles[t] && (kind == "custom-title" || !r.named[t]) {
			r.titles[t] = title
			t.title(title != "")
		}
	}
}

func (r *claude) threadOf(record agentlog.Value, file string) *thread {
	name, agent := record.Get("sessionId").Str(), record.Get("agentId").Str()
	switch {
	case r.stream:
		session := r.session(record.Get("session_id").Str())
		if call := record.Get("parent_tool_use_id").Str(); call != "" && session != nil {
			return r.ofCall(session, call, call)
		}
		return session
	case file != "":
		name = ""
	case !record.Get("isSidechain").True():
		r.hasPrimary = r.hasPrimary || record.Get("message").Exists()
		return r.session(name)
	case !r.hasPrimary:
		return r.session("agent-" + cmp.Or(agent, name))
	}
	session, agent := r.session(name), cmp.Or(agent, "sidechain")
	if session == nil {
		return nil
	}
	if started := r.byPrompt[record.Get("message").Get("content").Text()]; started != nil && !session.hasChild(agent) {
		return started.as(session, agent)
	}
	return session.child(agent)
}

func (t *task) as(session *thread, id string) *thread {
	t.thread = session.child(id)
	t.thread.background = t.thread.background || t.background
	return t.thread
}

func (r *claude) ofCall(session *thread, call, id string) *thread {
	switch t := r.byCall[call]; {
	case t == nil:
		return session.child(id)
	case t.thread != nil:
		return t.thread
	default:
		return t.as(session, id)
	}
}

func (r *claude) system(t *thread, record agentlog.Value) {
	call := record.Get("tool_use_id").Str()
	switch record.Get("subtype").Str() {
	case "init":
		t.start()
	case "turn_duration":
		t.stop(ended)
	case "api_error", "api_retry":
		t.upset(model.SessionError, retrying)
	case "compact_boundary":
		t.carry(model.ThreadCompacted, "")
	case "task_started":
		if r.byCall[call] != nil {
			r.ofCall(t, call, cmp.Or(record.Get("task_id").Str(), call)).start()
		}
	case "task_notification":
		t.endChild(record.Get("task_id").Str())
	}
}

func (t *thread) endChild(id string) {
	if id != "" && t.hasChild(id) {
		t.child(id).stop(ended)
	}
}

func (r *claude) user(t *thread, record agentlog.Value, id string) {
	content, hasResults := record.Get("message").Get("content"), false
	for block := range content.All() {
		if block.Get("type").Is("tool_result") {
			r.toolResult(t, record, block, id)
			hasResults, id = true, ""
		}
	}
	switch text := content.FirstText(); {
	case text.HasPrefix("[Request interrupted by user"):
		t.upset(model.UserInterrupt, interrupted)
	case hasResults || record.Get("isCompactSummary").True():
	case text.HasPrefix("Stop hook feedback"):
		t.act(model.SystemMessage, id)
	case !record.Get("isMeta").True() && !record.Get("isSynthetic").True():
		r.words(t, content, id)
	}
}

var localPrefixes = []string{"<command-name>", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<user-memory-input>"}

func (r *claude) words(t *thread, content agentlog.Value, id string) {
	switch text := content.FirstText(); {
	case !content.Exists() || slices.ContainsFunc(localPrefixes, text.HasPrefix):
	case text.HasPrefix("<task-notification>"):
		t.act(model.SystemMessage, id)
		_, name, _ := strings.Cut(text.Str(), "<task-id>")
		name, _, _ = strings.Cut(name, "</task-id>")
		t.endChild(name)
	default:
		t.request(id, content.IsArray() && len(content.Raw()) > len("[]") || strings.TrimSpace(content.Str()) != "")
	}
}

func (r *claude) toolResult(t *thread, record, block agentlog.Value, id string) {
	isError, outcome := block.Get("is_error").True(), record.Get("toolUseResult").Or(record.Get("tool_use_result"))
	switch denial := record.Get("toolDenialKind"); {
	case !isError:
	case denial.Is("permission-rule"), denial.HasPrefix("automode-"):
		t.count(model.CallBlocked)
	case denial.Exists() && !denial.Is("user-rejected"):
	case denial.Exists(), outcome.Is("User rejected tool use"), block.Get("content").FirstText().HasPrefix("The user doesn't want to proceed with this tool use"):
		t.count(model.UserConfirmation)
	}
	t.carry(model.AgentToolResult, id)
	started := r.byCall[block.Get("tool_use_id").Str()]
	if started == nil {
		return
	}
	delete(r.byPrompt, started.prompt)
	switch agent := outcome.Get("agentId").Str(); {
	case agent != "" && started.thread == nil && !t.hasChild(agent):
		started.as(t, agent).start()
	case agent != "" && t.hasChild(agent):
		started.as(t, agent)
	case started.thread == nil:
		return
	}
	if outcome.Get("status").Is("async_launched") {
		started.thread.background = true
	} else if isError || !started.thread.background {
		started.thread.stop(ended)
	}
}

func (r *claude) assistant(t *thread, record agentlog.Value, id string) {
	message := record.Get("message")
	content := message.Get("content")
	if record.Get("isApiErrorMessage").True() || r.stream && record.Get("error").IsString() {
		t.upset(model.SessionError, failed)
		return
	}
	if message.Get("model").Is("<synthetic>") && content.FirstText().Is("No response requested.") {
		return
	}
	if reply := message.Get("id").Str(); reply != t.reply || reply == "" {
		t.flush()
		t.reply, t.written = reply, model.Tokens{}
	}
	t.latest = tokensIn(message.Get("usage"), "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
	t.start()
	endsInText := content.IsString()
	if endsInText {
		t.say(id)
	}
	for block := range content.All() {
		r.block(t, block, id)
		endsInText, id = block.Get("type").Is("text"), ""
	}
	if stop := message.Get("stop_reason"); !r.stream && (stop.Is("end_turn") && endsInText || stop.Is("refusal")) {
		t.stop(ended)
	}
}

func (r *claude) block(t *thread, block agentlog.Value, id string) {
	switch block.Get("type").Str() {
	case "text":
		t.say(id)
	case "thinking", "redacted_thinking":
		t.act(model.AgentThinking, id)
	case "tool_use":
		t.act(model.AgentToolUse, block.Get("id").Str())
		name, input := block.Get("name"), block.Get("input")
		if name.Is("Agent") || name.Is("Task") {
			started := &task{prompt: input.Get("prompt").Str(), background: input.Get("run_in_background").True()}
			r.byCall[block.Get("id").Str()], r.byPrompt[started.prompt] = started, started
		}
	}
}

func (r *claude) result(t *thread, record agentlog.Value) {
	for range record.Get("permission_denials").All() {
		t.count(model.CallBlocked)
	}
	var total model.Tokens
	for usage := range record.Get("modelUsage").All() {
		total.Add(tokensIn(usage, "inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"))
	}
	t.flush()
	t.spend(agentlog.Above(total, t.primary.total))
	if _, hasCost := record.Get("total_cost_usd").Number(); hasCost {
		t.count(model.SessionUsage)
	}
	if t.phase == failed || t.phase == interrupted {
		return
	}
	t.start()
	switch subtype := record.Get("subtype"); {
	case subtype.Is("error_max_budget_usd"):
		t.stop(ended)
	case record.Get("terminal_reason").HasPrefix("aborted"):
		t.upset(model.UserInterrupt, interrupted)
	case !record.Get("stop_reason").Is("refusal") && (record.Get("is_error").True() || !subtype.Is("success")):
		t.upset(model.SessionError, failed)
	default:
		t.stop(ended)
	}
}
