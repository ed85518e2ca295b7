package acpclient

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// permissionRequest is a session/request_permission that has no answer yet.
type permissionRequest struct {
	call *toolCall
	// allows and rejects are the options that hold just once. No other is ever picked.
	allows, rejects []model.Option
	// shown is the call as the operator sees it, and question is where its answer comes.
	// Both are replaced when the call changes. With no answer channel, the request is refused unasked.
	shown    agent.Call
	question agent.Question
}

var cancelled = acp.RequestPermissionOutcome{Cancelled: &acp.RequestPermissionOutcomeCancelled{Outcome: "cancelled"}}

func selected(option string) acp.RequestPermissionOutcome {
	return acp.RequestPermissionOutcome{Selected: &acp.RequestPermissionOutcomeSelected{Outcome: "selected", OptionId: acp.PermissionOptionId(option)}}
}

func (r *permissionRequest) rejection() acp.RequestPermissionOutcome {
	if len(r.rejects) == 0 {
		return cancelled
	}
	return selected(r.rejects[0].ID)
}

// optionsOfKind selects options by their kind, since each agent makes up its own ids.
func optionsOfKind(params gjson.Result, kind acp.PermissionOptionKind) []model.Option {
	var options []model.Option
	for _, option := range params.Get("options").Array() {
		if option.Get("kind").Str == string(kind) {
			options = append(options, model.Option{ID: option.Get("optionId").Str, Name: option.Get("name").Str})
		}
	}
	return options
}

// openRequest puts a permission request to the operator.
func (c *client) openRequest(params gjson.Result) *permissionRequest {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.openRequests++
	id := params.Get("toolCall.toolCallId").Str
	saidBefore := c.callFor(id, false).said
	call := c.callFor(id, true)
	call.said = saidBefore
	switch call.phase {
	case unlogged:
		c.asksWhileInProgress = c.asksWhileInProgress || call.status == "in_progress"
	case runningUnasked:
		c.asksWhileInProgress = true
		c.report.Log(wire.Result(call.event, "The agent stopped to ask for permission.", false))
	default:
		c.report.Log(wire.Result(call.event, "The agent asks again about this call.", false))
	}
	call.said.add(fromRequest, params.Get("toolCall"))
	call.status = "pending"
	call.request = &permissionRequest{
		call: call, allows: optionsOfKind(params, acp.PermissionOptionKindAllowOnce), rejects: optionsOfKind(params, acp.PermissionOptionKindRejectOnce),
	}
	request := call.request
	c.ask(request)
	return request
}

// ask logs the request's call as it now stands, or denies one that cannot be put to the operator.
func (c *client) ask(request *permissionRequest) {
	call := request.call
	request.shown = call.describe()
	request.question = agent.Question{}
	if len(request.allows) > 1 {
		request.shown.Options = request.allows
	}
	var obstacle string
	switch {
	case shortened(request.shown):
		obstacle = fmt.Sprintf("its input is larger than the limit of %d MiB, so it cannot be shown whole", maxLine>>20)
	case len(request.allows) == 0:
		obstacle = "the agent offers no way to allow it just once"
	default:
		request.question = c.report.Ask(request.shown)[0]
		call.event = request.question.ID
		call.phase = waiting
		return
	}
	c.logAs(call, model.PermissionDeny)
	c.finish(call, "The runner denied this call: "+obstacle+".", true)
}

// askAgainIfChanged replaces a question that no longer shows all that the agent has said.
func (c *client) askAgainIfChanged(call *toolCall) {
	now, shown := call.describe(), call.request.shown
	if now.Tool != shown.Tool || !bytes.Equal(now.Input, shown.Input) {
		c.report.Log(wire.Result(call.event, "The agent changed this call after it asked, so it has to ask again.", false))
		c.ask(call.request)
	}
}

// awaitVerdict waits without limit. A verdict counts only for the question that is still the request's current one.
func (c *client) awaitVerdict(ctx context.Context, request *permissionRequest) acp.RequestPermissionOutcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.closeRequest()
	for request.question.Answer != nil {
		question := request.question
		c.mu.Unlock()
		answer, answered := awaitAnswer(ctx, question)
		c.mu.Lock()
		if question.ID == request.question.ID {
			return c.settle(ctx, request, answer, answered)
		}
	}
	return request.rejection()
}

func (c *client) closeRequest() {
	c.openRequests--
	c.noteActivity()
}

// awaitAnswer reports false where the question became void, or the agent took its request back.
func awaitAnswer(ctx context.Context, question agent.Question) (wire.Event, bool) {
	select {
	case answer, answered := <-question.Answer:
		return answer, answered
	case <-ctx.Done():
		return wire.Event{}, false
	}
}

func (c *client) settle(ctx context.Context, request *permissionRequest, answer wire.Event, answered bool) acp.RequestPermissionOutcome {
	call := request.call
	if call.request != request {
		return cancelled // The call has ended, or a newer request asks about it.
	}
	call.request = nil
	call.phase = denied
	picked := slices.IndexFunc(request.allows, func(option model.Option) bool { return len(request.allows) == 1 || option.ID == answer.Option })
	switch {
	case !answered:
		c.voided = true
		// If the agent died, the end of the turn gives the call its result.
		if ctx.Err() != nil && c.Alive() {
			c.finish(call, "The agent withdrew this call.", true)
		}
		return cancelled
	case answer.Verdict() == model.Allow && picked >= 0:
		call.phase = allowed
		call.approvedInput = call.said.rawInput.value()
		return selected(request.allows[picked].ID)
	case answer.DenyMessage != "":
		c.giveReason(ctx, denialText(request.shown, answer.DenyMessage))
	}
	return request.rejection()
}
