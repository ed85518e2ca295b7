package acpclient

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// keptCalls bounds how many finished calls are remembered, so that a late update logs none twice.
const keptCalls = 64

// phase is how far a call has got in the log.
type phase int

const (
	// unlogged is a call that may yet ask, and so has no agent.tool_use.
	unlogged phase = iota
	waiting
	allowed
	denied
	runningUnasked
	finished
)

// toolCall is a call as its updates have described it so far.
type toolCall struct {
	id    string
	phase phase
	said  said
	// status, rawOutput and output are the newest that the agent gave.
	status, rawOutput, output string
	// event is the id that it was logged under, and announcement the id of the event that announced it.
	event, announcement string
	// announcedInput is set once an announcement has had the call's rawInput.
	announcedInput bool
	// silence fires when the call has been unlogged for too long.
	silence *time.Timer
	// request is the permission request that is open, while the call waits.
	request *permissionRequest
	// approvedInput is the rawInput that the operator allowed.
	approvedInput gjson.Result
}

func isOver(status string) bool {
	return status == "completed" || status == "failed" || status == "cancelled"
}

// callFor returns the call that an update or a request is about. A finished call that starts again is a new one.
func (c *client) callFor(id string, starts bool) *toolCall {
	i := slices.IndexFunc(c.calls, func(call *toolCall) bool { return call.id == id })
	if i >= 0 && (!starts || c.calls[i].phase != finished) {
		return c.calls[i]
	}
	if i >= 0 {
		c.calls = slices.Delete(c.calls, i, i+1)
	}
	call := &toolCall{id: id}
	c.calls = append(c.calls, call)
	return call
}

// updateCall takes in a tool_call or a tool_call_update.
func (c *client) updateCall(update gjson.Result) {
	status := update.Get("status").Str
	isNew := update.Get("sessionUpdate").Str == "tool_call"
	call := c.callFor(update.Get("toolCallId").Str, !isOver(status) && (status != "" || isNew))
	if call.phase == finished {
		return
	}
	call.record(update)
	switch call.phase {
	case unlogged:
		c.logOnceKnown(call)
	case waiting:
		if !isOver(call.status) {
			c.askAgainIfChanged(call)
		}
	case allowed:
		c.logIfNoLongerAsAllowed(call)
	default:
	}
	if isOver(call.status) {
		c.finish(call, call.result(), call.status != "completed")
	}
}

// record notes an update. Until a call runs, its content says what it will do. From then on it is its output.
func (call *toolCall) record(update gjson.Result) {
	call.status = cmp.Or(update.Get("status").Str, call.status)
	call.rawOutput = cmp.Or(update.Get("rawOutput").Raw, call.rawOutput)
	mayYetAsk := call.phase == unlogged || call.phase == waiting
	if mayYetAsk && !isOver(call.status) {
		call.said.add(fromUpdate, update)
		return
	}
	if texts := textsOf(update); texts != nil {
		call.output = strings.Join(texts, "\n")
	}
	withoutOutput := update.Get(`{name,kind,title,rawInput,locations,"content":content.#(type=="diff")#}`)
	call.said.add(fromUpdate, withoutOutput)
}

// result prefers the raw output, since the content is the same text wrapped in Markdown.
func (call *toolCall) result() string {
	raw := gjson.Parse(call.rawOutput)
	text := cmp.Or(raw.Str, call.output)
	if text == "" && raw.Type == gjson.JSON {
		return raw.Raw
	}
	return text
}

func (call *toolCall) describe() agent.Call {
	described := call.said.describe()
	described.Announcement = call.announcement
	return described
}

// logOnceKnown logs a call as soon as it is over. Until then it may yet ask, even if it says
// that it is in progress, so it is logged only after the agent has had a moment to do that.
func (c *client) logOnceKnown(call *toolCall) {
	switch {
	case call.status == "cancelled":
		c.logAs(call, "")
	case isOver(call.status):
		c.logAs(call, model.PermissionAllow)
	case call.silence == nil:
		call.silence = time.AfterFunc(c.patience, func() { c.logSilentCall(call) })
	}
}

func (c *client) logSilentCall(call *toolCall) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call.phase != unlogged {
		return
	}
	call.silence = nil
	described := call.describe()
	switch {
	case call.status == "in_progress" && !c.asksWhileInProgress:
		c.logAs(call, model.PermissionAllow)
	case call.announcement == "" || !call.announcedInput && call.said.rawInput.value().Exists():
		call.announcement = ids.New("sevt")
		call.announcedInput = call.said.rawInput.value().Exists()
		c.report.Log(wire.Event{ID: call.announcement, Type: model.RunnerAnnouncement, Name: described.Tool, Input: described.Input})
	}
}

// logIfNoLongerAsAllowed keeps a verdict from seeming to cover an input that the operator never saw.
func (c *client) logIfNoLongerAsAllowed(call *toolCall) {
	now := call.said.rawInput.value()
	if !now.Exists() || holds(call.approvedInput, now) {
		return
	}
	if !call.approvedInput.Exists() {
		// The operator allowed it without its input, so nothing has changed, but the log must have it.
		call.approvedInput = now
		c.report.Log(wire.Notice("The agent gave the input of this call only after it was allowed: " + now.Raw))
		return
	}
	c.report.Log(wire.Result(call.event, "The agent changed this call after it was allowed, and did not ask again.", true))
	c.logAs(call, model.PermissionAllow)
}

// logAs logs a call that does not wait. The permission is empty where it is not known that the call ran.
func (c *client) logAs(call *toolCall, permission model.Permission) {
	described := call.describe()
	call.event = ids.New("sevt")
	call.phase = runningUnasked
	c.report.Log(wire.Event{
		ID: call.event, Type: model.AgentToolUse, Name: described.Tool, Input: described.Input,
		Permission: permission, Announcement: described.Announcement,
	})
}

func (c *client) finish(call *toolCall, result string, failed bool) {
	c.report.Log(wire.Result(call.event, result, failed))
	call.forget()
	c.dropOldCalls()
}

func (c *client) dropOldCalls() {
	surplus := len(c.calls) - keptCalls
	c.calls = slices.DeleteFunc(c.calls, func(call *toolCall) bool {
		drop := surplus > 0 && call.phase == finished
		if drop {
			surplus--
		}
		return drop
	})
}

// forget marks a call as finished, and lets go of its input.
func (call *toolCall) forget() {
	if call.silence != nil {
		call.silence.Stop()
	}
	*call = toolCall{id: call.id, phase: finished}
}

// closeCalls logs the calls that are still unlogged, since some agents run a call without saying so.
func (c *client) closeCalls(stoppedEarly bool) {
	for _, call := range slices.Clone(c.calls) {
		switch {
		case call.phase != unlogged:
		case call.status == "in_progress":
			c.logAs(call, model.PermissionAllow)
			c.finish(call, "The turn ended before this call finished.", true)
		default:
			announced := call.said
			c.logAs(call, "")
			c.finish(call, "The agent did not say whether this call ran.", true)
			call.said = announced // It may still ask, and leave out what it has said already.
		}
	}
	// The runner gives the open ones their result. A call that asked just as the agent was done goes on waiting.
	for _, call := range c.calls {
		c.voided = c.voided || call.phase == waiting
		if call.phase != finished && (stoppedEarly || call.phase != waiting) {
			call.forget()
		}
	}
	c.dropOldCalls()
}
