package acpclient

import (
	"context"
	"fmt"
	"slices"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

const (
	steerMethod  = "_session/steering"
	steerTimeout = 10 * time.Second
)

type steerRequest struct {
	SessionID acp.SessionId      `json:"sessionId"`
	Prompt    []acp.ContentBlock `json:"prompt"`
	Meta      struct {
		Steering struct {
			IdleBehavior string `json:"idleBehavior"`
		} `json:"steering"`
	} `json:"_meta"`
}

type steerResponse struct {
	Outcome string `json:"outcome"`
}

// askPermission puts a request to the operator, and waits without limit.
func (c *client) askPermission(ctx context.Context, request acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	call, question := c.ask(request)
	if question == nil {
		return choose(request.Options, acp.PermissionOptionKindRejectOnce)
	}
	select {
	case answer, answered := <-question.Answer:
		switch {
		case !answered:
			c.mu.Lock()
			defer c.mu.Unlock()
			c.voided = true
			return choose(nil, "")
		case answer.Verdict() == model.Allow && c.changedSinceAsked(question.ID):
			request.ToolCall = acp.ToolCallUpdate{ToolCallId: request.ToolCall.ToolCallId}
			return c.askPermission(ctx, request)
		case answer.Verdict() == model.Allow:
			return choose(request.Options, acp.PermissionOptionKindAllowOnce)
		case answer.DenyMessage != "":
			c.giveReason(ctx, fmt.Sprintf("The operator denied your %s call, and said: %s", call.Tool, answer.DenyMessage))
		}
		return choose(request.Options, acp.PermissionOptionKindRejectOnce)
	case <-ctx.Done():
		c.withdraw(question.ID)
		return choose(nil, "")
	}
}

// ask returns no question for a call that cannot be put to the operator.
func (c *client) ask(request acp.RequestPermissionRequest) (agent.Call, *agent.Question) {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := c.merge(request.ToolCall)
	if call.event != "" && !call.finished {
		why := "The agent stopped to ask for permission."
		if call.changed() {
			why = "The agent changed this call after it asked, so it has to ask again."
		}
		c.report.Log(wire.Result(call.event, why, false))
	}
	call.finished, call.status = false, acp.ToolCallStatusPending
	described := call.describe(true)
	var obstacle string
	switch {
	case shortened(described):
		obstacle = fmt.Sprintf("its input is larger than the limit of %d MiB, so it cannot be shown whole", maxLine>>20)
	case choose(request.Options, acp.PermissionOptionKindAllowOnce).Selected == nil:
		obstacle = "the agent offers no way to allow it just once"
	default:
		question := c.report.Ask(described)[0]
		call.event, call.content, call.asked = question.ID, nil, new(call.rawInput)
		return described, &question
	}
	c.logAs(call, model.PermissionDeny)
	c.finish(call, "The runner denied this call: "+obstacle+".", true)
	return described, nil
}

// changedSinceAsked reports whether the call's input is no longer the one that the operator saw.
func (c *client) changedSinceAsked(event string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.calls, func(call *toolCall) bool { return call.event == event && call.changed() })
}

// withdraw ends the wait for a request that the agent took back. If the agent died, the turn's end does that.
func (c *client) withdraw(event string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.voided = true
	if i := slices.IndexFunc(c.calls, func(call *toolCall) bool { return call.event == event && !call.finished }); i >= 0 && c.Alive() {
		c.finish(c.calls[i], "The agent withdrew this call.", true)
	}
}

// choose goes by an option's kind, since ids are the agent's own. With no such option, the request is cancelled.
func choose(options []acp.PermissionOption, kind acp.PermissionOptionKind) acp.RequestPermissionOutcome {
	if i := slices.IndexFunc(options, func(o acp.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
		return acp.RequestPermissionOutcome{Selected: &acp.RequestPermissionOutcomeSelected{Outcome: "selected", OptionId: options[i].OptionId}}
	}
	return acp.RequestPermissionOutcome{Cancelled: &acp.RequestPermissionOutcomeCancelled{Outcome: "cancelled"}}
}

// giveReason tells the agent why, which a rejection has no field for. The
// request's context ends once the rejection is sent, and the reason follows it.
func (c *client) giveReason(request context.Context, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.steerable {
		c.reasons = append(c.reasons, reason)
		return
	}
	delivered := make(chan struct{})
	c.steering = append(c.steering, delivered)
	context.AfterFunc(request, func() {
		defer close(delivered)
		if !c.steer(reason) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.reasons = append(c.reasons, reason)
		}
	})
}

func (c *client) steer(text string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), steerTimeout)
	defer cancel()
	request := steerRequest{SessionID: c.session, Prompt: []acp.ContentBlock{acp.TextBlock(text)}}
	request.Meta.Steering.IdleBehavior = "promptRequired" // An idle agent must not start a turn that nobody follows.
	response, err := acp.SendRequest[steerResponse](c.conn, ctx, steerMethod, request)
	return err == nil && response.Outcome == "injected"
}

// awaitSteering waits until it is known which reasons still need a prompt.
func (c *client) awaitSteering() {
	c.mu.Lock()
	steering := c.steering
	c.steering = nil
	c.mu.Unlock()
	for _, delivered := range steering {
		closedWithin(2*steerTimeout, delivered)
	}
}
