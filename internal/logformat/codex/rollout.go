// Package codex reads Codex's rollouts, and what codex exec --json prints.
package codex

import (
	"cmp"
	"regexp"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

const agent = "Codex"

// Rollout is the file that Codex keeps of a session.
var Rollout = &agentlog.Format{
	Name: "a Codex rollout", Agent: agent, Recognises: isRollout,
	NewReader: func(w *agentlog.Writer) agentlog.Reader { return &rolloutReader{writer: w, files: map[int]*rollout{}} },
}

func isRollout(record gjson.Result) bool {
	has := func(path string) bool { return record.Get(path).Exists() }
	switch record.Get("type").Str {
	case "session_meta", "response_item", "event_msg", "turn_context":
		return has("payload")
	case "":
		// The oldest files start with a bare header.
		return has("id") && has("timestamp") && has("instructions")
	}
	return false
}

// Lineage reads a rollout's first record. Parent is "" unless it is a sub-agent's.
func Lineage(first gjson.Result) (id, parent string) {
	meta := first.Get("payload")
	return meta.Get("id").Str, meta.Get("source.subagent.thread_spawn.parent_thread_id").Str
}

type rolloutReader struct {
	writer *agentlog.Writer
	files  map[int]*rollout
}

// rollout is what is known of one file.
type rollout struct {
	*agentlog.Thread
	session, child string
	// mayBeFork is set for a file that may go on to copy its parent's history, header and all.
	mayBeFork bool
	// lastError is an error that nothing from the agent has followed.
	lastError       string
	request, answer repeats
	// arguments reads the JSON that a call has inside a string.
	arguments agentlog.Parser
}

// repeats counts a message once, though it comes in up to three forms.
type repeats struct {
	text  string
	forms form
}

type form int

const (
	asResponseItem form = 1 << iota
	asEvent
	asCompletedItem
)

func (r *repeats) isNew(text string, in form) bool {
	if r.forms != 0 && text == r.text && r.forms&in == 0 {
		r.forms |= in
		return false
	}
	*r = repeats{text, in}
	return true
}

func (r *rolloutReader) Read(record agentlog.Value, file int) {
	kind, payload := record.Get("type").Str(), record.Get("payload")
	if kind == "session_meta" || kind == "" && record.Get("id").IsString() && record.Get("timestamp").Exists() {
		r.readHeader(payload.Or(record), file)
	}
	if r.files[file] == nil {
		if kind == "" || file > 0 {
			return
		}
		r.files[file] = &rollout{session: agentlog.Unnamed}
	}
	log := r.files[file]
	log.Thread = r.writer.Session(log.session).Child(log.child, "")
	switch {
	case kind == "event_msg":
		log.readEvent(payload)
	case kind == "response_item":
		log.readItem(payload, false)
	case kind == "compacted":
		log.Compacted()
	case !payload.Exists():
		log.readItem(record, true)
	}
}

func (r *rolloutReader) readHeader(meta agentlog.Value, file int) {
	id := cmp.Or(meta.Get("id").Str(), agentlog.Unnamed)
	spawn := meta.Get("source").Get("subagent").Get("thread_spawn")
	known, parent := r.files[file], r.files[0]
	switch {
	case known != nil && (known.mayBeFork || id == known.session):
	case file == 0:
		r.files[file] = &rollout{session: id, mayBeFork: spawn.Exists() || meta.Get("forked_from_id").Exists()}
	case parent != nil:
		name := cmp.Or(meta.Get("agent_nickname").Or(spawn.Get("agent_nickname")).Or(spawn.Get("agent_role")).Str(), "sub-agent")
		r.writer.Session(parent.session).Child(id, name).Background = true
		r.files[file] = &rollout{session: parent.session, child: id, mayBeFork: true}
	}
}

func (r *rollout) readEvent(event agentlog.Value) {
	switch event.Get("type").Str() {
	case "task_started", "turn_started":
		r.lastError, r.request, r.answer = "", repeats{}, repeats{}
		r.Start()
	case "task_complete", "turn_complete":
		r.endTurn(cmp.Or(errorText(event.Get("error")), r.lastError))
	case "turn_aborted":
		r.Interrupt()
	case "error":
		r.lastError = cmp.Or(event.Get("message").Str(), unexplained)
		r.Warn(r.lastError)
	case "stream_error":
		r.Retry(event.Get("message").Str())
	case "user_message":
		r.readRequest(event.Get("message"), asEvent)
	case "agent_message":
		r.readAnswer("", event.Get("message"), asEvent)
	case "item_completed":
		switch item := event.Get("item"); item.Get("type").Str() {
		case "UserMessage":
			r.readRequest(item.Get("content"), asCompletedItem)
		case "AgentMessage":
			r.readAnswer(item.Get("id").Str(), item.Get("content"), asCompletedItem)
		}
	case "token_count":
		if total := event.Get("info").Get("total_token_usage"); total.IsObject() {
			r.ThreadTotal(tokensOf(total))
		}
	case "thread_name_updated":
		r.Title(event.Get("thread_name").Str())
	}
}

func (r *rollout) endTurn(failure string) {
	r.lastError = ""
	if failure != "" {
		r.Fail(failure)
		return
	}
	r.End(model.StopEndTurn)
}

const unexplained = "an error with no message"

func errorText(err agentlog.Value) string {
	if !err.Exists() {
		return ""
	}
	return cmp.Or(err.Get("message").Str(), err.Str(), unexplained)
}

// tokensOf takes the cache's share out of the input, as the protocol counts them apart.
func tokensOf(usage agentlog.Value) model.Tokens {
	read, written := usage.Get("cached_input_tokens").Count(), usage.Get("cache_write_input_tokens").Count()
	return model.Tokens{
		Input: max(0, usage.Get("input_tokens").Count()-read-written), Output: usage.Get("output_tokens").Count(),
		CacheRead: read, CacheWrite: written,
	}
}

func (r *rollout) readRequest(content agentlog.Value, in form) {
	if text := content.Text(); r.request.isNew(text, in) {
		r.Request("", agentlog.Quote(text))
	}
}

func (r *rollout) readAnswer(id string, content agentlog.Value, in form) {
	r.lastError = ""
	if text := content.Text(); r.answer.isNew(text, in) {
		r.Say(id, agentlog.Quote(text))
	}
}

// injected finds the texts that Codex itself sends as user messages.
var injected = regexp.MustCompile(`^(<\w+[ >]|# AGENTS\.md)`)

// readItem reads what went to or from the model. A bare one is from the oldest files, which have no events.
func (r *rollout) readItem(item agentlog.Value, bare bool) {
	call := item.Get("call_id").Or(item.Get("id")).Str()
	switch kind := item.Get("type").Str(); kind {
	case "message":
		switch content, role := item.Get("content"), item.Get("role"); {
		case role.Is("assistant"):
			r.readAnswer(item.Get("id").Str(), content, asResponseItem)
		case role.Is("user") && (bare || !r.InTurn()) && !injected.MatchString(content.FirstText().Str()):
			r.readRequest(content, asResponseItem)
		}
	case "reasoning":
		r.Think(item.Get("id").Str())
	case "function_call", "custom_tool_call", "local_shell_call":
		r.lastError = ""
		r.Call(call, toolOf(item, &r.arguments))
	case "function_call_output", "custom_tool_call_output":
		readOutput(r.Thread, call, item.Get("output"))
	case "web_search_call":
		// The model's host runs it, so it has no output of its own.
		call = cmp.Or(call, r.NewID())
		r.Call(call, agentlog.Tool{Name: "web_search", Input: item.Get("action").Raw()})
		r.Result("", call, nil, item.Get("status").Is("failed"))
	}
}
