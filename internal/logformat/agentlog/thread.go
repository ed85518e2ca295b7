package agentlog

import (
	"strings"

	"blaiseboard/model"
)

// titleRunes bounds a title that is made from a request.
const titleRunes = 80

// Thread is a session's primary thread, or a sub-agent's. Content is given to its methods as
// JSON: a string, or an array of blocks. An id may be "" where the log has none.
type Thread struct {
	writer  *Writer
	session string
	primary *Thread
	// id and name are "" for the primary thread.
	id, name string
	children map[string]*Thread
	// working holds the sub-agents that are in a turn.
	working []*Thread
	// Background marks a sub-agent that may go on after the primary thread's turn.
	Background bool

	phase  phase
	titled bool
	// serverCalls holds the open calls to tool servers, whose results have a type of their own.
	serverCalls map[string]bool
	tokens      tokenBook
}

func (t *Thread) isPrimary() bool { return t.primary == t }

// HasChild reports whether the session has a sub-agent with this id.
func (t *Thread) HasChild(id string) bool { return t.primary.children[id] != nil }

// Child returns a sub-agent's thread. The name counts where the thread is new.
func (t *Thread) Child(id, name string) *Thread {
	primary := t.primary
	if id == "" {
		return primary
	}
	child := primary.children[id]
	if child == nil {
		child = &Thread{writer: t.writer, session: t.session, primary: primary, id: id, name: name}
		if primary.children == nil {
			primary.children = map[string]*Thread{}
		}
		primary.children[id] = child
		t.writer.threads = append(t.writer.threads, child)
		child.openStatus(model.ThreadCreated).emitImplied()
	}
	t.writer.current = child
	return child
}

// Request is a message from the person, or a sub-agent's task.
func (t *Thread) Request(id string, content []byte) {
	t.Start()
	if !t.isPrimary() {
		t.open(model.ThreadMessageSent, id).text("to_session_thread_id", t.id).text("to_agent_name", t.name).content(content).emit()
		return
	}
	t.open(model.UserMessage, id).content(content).emit()
	if !t.titled {
		t.Title(firstLine(t.writer.event.Text()))
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line[:min(len(line), 4*titleRunes+4)]); len(runes) > titleRunes {
		return string(runes[:titleRunes-1]) + "…"
	}
	return strings.TrimSpace(line)
}

// Title names the session.
func (t *Thread) Title(title string) {
	if title != "" && t.isPrimary() {
		t.titled = true
		t.open(model.SessionUpdated, "").text("title", title).emit()
	}
}

// Prompt is a message that sets the agent to work, and is not the person's words.
func (t *Thread) Prompt(id string, content []byte) {
	t.Start()
	t.open(model.SystemMessage, id).content(content).emit()
}

// Say is a message from the agent.
func (t *Thread) Say(id string, content []byte) {
	t.Start()
	if t.isPrimary() {
		t.open(model.AgentMessage, id).content(content).emit()
		return
	}
	t.open(model.ThreadMessageReceived, id).text("from_session_thread_id", t.id).text("from_agent_name", t.name).content(content).emit()
}

// Think is the agent's reasoning. What a log has of its text stays in the record.
func (t *Thread) Think(id string) {
	t.Start()
	t.open(model.AgentThinking, id).emit()
}

// Compacted says that the thread's context was replaced by a summary.
func (t *Thread) Compacted() { t.open(model.ThreadCompacted, "").emit() }

// Call is a use of a tool. It has no permission, since no such log gives one.
func (t *Thread) Call(id string, tool Tool) {
	t.Start()
	kind := model.AgentToolUse
	if tool.Server != "" {
		kind = model.AgentMCPUse
		if t.serverCalls == nil {
			t.serverCalls = map[string]bool{}
		}
		t.serverCalls[id] = true
	}
	d := t.open(kind, id).text("name", tool.Name)
	d.event.Tool = tool.Name
	if tool.Server != "" {
		d.text("mcp_server_name", tool.Server)
	}
	if tool.Input != nil {
		d.json("input", tool.Input)
	}
	d.emit()
}

// CallsServer reports whether an open call went to a tool server.
func (t *Thread) CallsServer(call string) bool { return t.serverCalls[call] }

// Result is a call's output.
func (t *Thread) Result(id, call string, content []byte, failed bool) {
	kind, field := model.AgentToolResult, "tool_use_id"
	if t.serverCalls[call] {
		kind, field = model.AgentMCPResult, "mcp_tool_use_id"
		delete(t.serverCalls, call)
	}
	d := t.open(kind, id).about(field, call).content(content)
	if failed {
		d.add(`,"is_error":true`)
		d.event.IsError = true
	}
	d.emit()
}

// Denied says that the person refused a call.
func (t *Thread) Denied(call string) {
	d := t.open(model.UserConfirmation, "").about("tool_use_id", call).text("result", string(model.Deny))
	d.event.Verdict = model.Deny
	d.emitImplied()
}

// Blocked says that the agent's own policy refused a call.
func (t *Thread) Blocked(call, why string) {
	t.open(model.CallBlocked, "").about("tool_use_id", call).content(Quote(why)).emitImplied()
}
