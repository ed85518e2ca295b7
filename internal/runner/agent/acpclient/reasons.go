package acpclient

import (
	"context"
	"fmt"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner/agent"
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

// denialText names the call, since the agent may have made others by the time that it reads this.
func denialText(call agent.Call, reason string) string {
	gist := string(call.Input)
	for _, key := range []string{"command", "question", "file_path", "path"} {
		if value := gjson.GetBytes(call.Input, key); value.Type == gjson.String {
			gist = value.Str
			break
		}
	}
	return fmt.Sprintf("The operator denied your %s call (%.300s), and said: %s", call.Tool, gist, reason)
}

// giveReason tells the agent why, which a rejection has no field for. The
// request's context ends once the rejection is sent, and the reason follows it. The caller holds c.mu.
func (c *client) giveReason(request context.Context, reason string) {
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
