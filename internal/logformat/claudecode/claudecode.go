// Package claudecode reads Claude Code's transcripts and its stream-json, whose messages are alike.
package claudecode

import (
	"cmp"
	"strconv"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

const agent = "Claude Code"

// The two formats.
var (
	Transcript = &agentlog.Format{
		Name: "a Claude Code transcript", Agent: agent, Recognises: isTranscript,
		NewReader: func(w *agentlog.Writer) agentlog.Reader { return newReader(w, false) },
	}
	Stream = &agentlog.Format{
		Name: "Claude Code's stream-json", Agent: agent, Recognises: isStream,
		NewReader: func(w *agentlog.Writer) agentlog.Reader { return newReader(w, true) },
	}
)

func isTranscript(record gjson.Result) bool {
	has := func(path string) bool { return record.Get(path).Exists() }
	switch record.Get("type").Str {
	case "user", "assistant":
		return has("message.content") && (has("parentUuid") || has("sessionId"))
	case "mode", "permission-mode", "queue-operation", "ai-title", "custom-title", "last-prompt", "attachment":
		return has("sessionId")
	case "file-history-snapshot":
		return has("messageId")
	case "summary":
		return has("leafUuid")
	}
	return false
}

func isStream(record gjson.Result) bool {
	has := func(path string) bool { return record.Get(path).Exists() }
	switch record.Get("type").Str {
	case "user", "assistant":
		return has("message.content") && has("session_id") && !has("sessionId")
	case "system", "result":
		return has("subtype") && has("session_id") && !has("sessionId")
	}
	return false
}

type reader struct {
	writer *agentlog.Writer
	// stream is set for stream-json, in which only a result ends a turn.
	stream bool
	// seen holds the keys of the records so far. A transcript may write its history again.
	seen map[uint64]bool
	// hasPrimary is set once a message of the session's own has come. Without one, the file is a sub-agent's.
	hasPrimary bool
	// customTitles holds the sessions that the person has named, and titles each one's last title.
	customTitles map[*agentlog.Thread]bool
	titles       map[*agentlog.Thread]string
	agents       subAgents
}

func newReader(w *agentlog.Writer, stream bool) *reader {
	return &reader{
		writer: w, stream: stream, seen: map[uint64]bool{},
		customTitles: map[*agentlog.Thread]bool{}, titles: map[*agentlog.Thread]string{}, agents: newSubAgents(),
	}
}

func (r *reader) Read(record agentlog.Value, file int) {
	thread := r.threadOf(record, file)
	id := record.Get("uuid").Str()
	if thread == nil || r.isRepeat(record, id) {
		return
	}
	switch record.Get("type").Str() {
	case "user":
		r.readUser(thread, record, id)
	case "assistant":
		r.readAssistant(thread, record, id)
	case "system":
		r.readSystem(thread, record)
	case "result":
		readResult(thread, record)
	case "attachment":
		// What the person types during a turn reaches the model as an attachment.
		if queued := record.Get("attachment"); queued.Get("type").Is("queued_command") && thread.InTurn() {
			r.readWords(thread, queued.Get("prompt"), id)
		}
	case "custom-title":
		r.customTitles[thread] = true
		r.setTitle(thread, record.Get("customTitle").Str())
	case "ai-title":
		if !r.customTitles[thread] {
			r.setTitle(thread, record.Get("aiTitle").Str())
		}
	}
}

func (r *reader) isRepeat(record agentlog.Value, id string) bool {
	if id == "" {
		return false
	}
	key := model.KeyOf(id + string(record.Get("sessionId").Raw()))
	repeat := r.seen[key]
	r.seen[key] = true
	return repeat
}

func (r *reader) setTitle(thread *agentlog.Thread, title string) {
	if title != r.titles[thread] {
		r.titles[thread] = title
		thread.Title(title)
	}
}

// threadOf returns the thread that a record belongs to, or nil while no session has been named.
func (r *reader) threadOf(record agentlog.Value, file int) *agentlog.Thread {
	if r.stream {
		session := r.writer.Session(record.Get("session_id").Str())
		if call := record.Get("parent_tool_use_id").Str(); call != "" && session != nil {
			return r.agents.ofCall(session, call, "")
		}
		return session
	}
	agentID := record.Get("agentId").Str()
	var session *agentlog.Thread
	switch {
	case file > 0:
		session = r.writer.Session("")
	case !record.Get("isSidechain").True():
		r.hasPrimary = r.hasPrimary || record.Get("message").Exists()
		return r.writer.Session(record.Get("sessionId").Str())
	case r.hasPrimary:
		session = r.writer.Session(record.Get("sessionId").Str())
	default:
		// It carries its parent's session id, and must not pass for the parent.
		return r.writer.Session("agent-" + cmp.Or(agentID, record.Get("sessionId").Str()))
	}
	if session == nil {
		return nil
	}
	return r.agents.ofRecord(session, cmp.Or(agentID, "sidechain"), record)
}

func (r *reader) readSystem(thread *agentlog.Thread, record agentlog.Value) {
	switch record.Get("subtype").Str() {
	case "init":
		thread.Start()
	case "turn_duration":
		thread.End(model.StopEndTurn)
	case "api_error", "api_retry":
		thread.Retry(errorMessage(record))
	case "compact_boundary":
		thread.Compacted()
	case "task_started":
		r.agents.started(thread, record)
	case "task_notification":
		r.agents.ended(thread, record.Get("task_id").Str(), record.Get("status").Str())
	}
}

// errorMessage finds the innermost message of an error, which wraps the API's own in several layers.
func errorMessage(record agentlog.Value) string {
	message := "a request to the API failed"
	for layer := record.Get("error"); layer.Exists(); layer = layer.Get("error") {
		message = cmp.Or(layer.Get("message").Str(), layer.Str(), message)
	}
	if status := record.Get("error").Get("status").Or(record.Get("error_status")); status.Count() > 0 {
		return strconv.FormatInt(status.Count(), 10) + ": " + message
	}
	return message
}
