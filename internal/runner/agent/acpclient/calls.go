package acpclient

import (
	"encoding/json"
	"slices"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// keptCalls bounds how many finished calls are remembered, so that a late update logs none twice.
const keptCalls = 64

// toolCall is a call as its updates have described it so far.
type toolCall struct {
	id          acp.ToolCallId
	name, title string
	kind        acp.ToolKind
	status      acp.ToolCallStatus
	rawInput    json.RawMessage
	rawOutput   json.RawMessage
	content     []acp.ToolCallContent
	locations   []acp.ToolCallLocation
	// event is the id that it was logged under, once it was.
	event    string
	finished bool
	// asked is the rawInput that the operator was shown. It is nil until the call has asked.
	asked *json.RawMessage
}

func (call *toolCall) changed() bool {
	canonical := func(input json.RawMessage) string {
		return gjson.GetBytes(input, `@pretty:{"sortKeys":true}`).Raw
	}
	return call.asked != nil && canonical(*call.asked) != canonical(call.rawInput)
}

func updateOfNewCall(call *acp.SessionUpdateToolCall) acp.ToolCallUpdate {
	return acp.ToolCallUpdate{
		ToolCallId: call.ToolCallId, Name: acp.PatchFromPtr(call.Name), Title: acp.PatchSet(call.Title),
		Kind: acp.PatchSet(call.Kind), Status: acp.PatchSet(call.Status), Content: acp.PatchSet(call.Content),
		RawInput: acp.PatchSet(call.RawInput), RawOutput: acp.PatchSet(call.RawOutput), Locations: acp.PatchSet(call.Locations),
	}
}

func updateOfKnownCall(u *acp.SessionToolCallUpdate) acp.ToolCallUpdate {
	return acp.ToolCallUpdate{
		ToolCallId: u.ToolCallId, Name: u.Name, Title: u.Title, Kind: u.Kind, Status: u.Status,
		Content: u.Content, RawInput: u.RawInput, RawOutput: u.RawOutput, Locations: u.Locations,
	}
}

func patch[T any](field *T, p acp.Patch[T]) {
	if value, set := p.Value(); set {
		*field = value
	}
}

func (c *client) merge(u acp.ToolCallUpdate) *toolCall {
	i := slices.IndexFunc(c.calls, func(call *toolCall) bool { return call.id == u.ToolCallId })
	if i < 0 {
		i, c.calls = len(c.calls), append(c.calls, &toolCall{id: u.ToolCallId})
	}
	call := c.calls[i]
	if status, _ := u.Status.Value(); call.finished && (status == acp.ToolCallStatusPending || status == acp.ToolCallStatusInProgress) {
		*call = toolCall{id: call.id} // The agent uses the id again.
	}
	patch(&call.name, u.Name)
	patch(&call.title, u.Title)
	patch(&call.kind, u.Kind)
	patch(&call.status, u.Status)
	patch(&call.rawInput, u.RawInput)
	patch(&call.rawOutput, u.RawOutput)
	patch(&call.content, u.Content)
	patch(&call.locations, u.Locations)
	return call
}

// logProgress logs a call once it is known to run unasked. While it is pending, it may yet ask.
func (c *client) logProgress(call *toolCall) {
	over := call.status == acp.ToolCallStatusCompleted || call.status == acp.ToolCallStatusFailed
	if call.finished || !over && call.status != acp.ToolCallStatusInProgress {
		return
	}
	if call.event == "" {
		call.event = c.report.Use(call.describe(false))
	}
	if over {
		c.finish(call, call.result(), call.status == acp.ToolCallStatusFailed)
	}
}

func (c *client) finish(call *toolCall, result string, failed bool) {
	c.report.Log(wire.Result(call.event, result, failed))
	*call = toolCall{id: call.id, event: call.event, finished: true}
	if len(c.calls) > keptCalls {
		oldest := slices.IndexFunc(c.calls, func(call *toolCall) bool { return call.finished })
		c.calls = slices.Delete(c.calls, oldest, oldest+1)
	}
}

// logAs logs a call that neither waits nor is known to have run.
func (c *client) logAs(call *toolCall, permission model.Permission) {
	described := call.describe(false)
	call.event = ids.New("sevt")
	c.report.Log(wire.Event{ID: call.event, Type: model.AgentToolUse, Name: described.Tool, Input: described.Input, Permission: permission})
}

// endTurn logs the calls that stayed pending, since some agents run a call without saying so.
// It reports whether any call of the turn became void.
func (c *client) endTurn() (voided bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.EndMessage()
	for _, call := range slices.Clone(c.calls) {
		if call.event == "" {
			c.logAs(call, "")
			c.finish(call, "The agent did not say whether this call ran.", true)
		}
	}
	// The runner gives the open ones their result.
	for _, call := range c.calls {
		*call = toolCall{id: call.id, event: call.event, finished: true}
	}
	voided, c.voided, c.thinking = c.voided, false, false
	return voided
}
