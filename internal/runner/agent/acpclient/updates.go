package acpclient

import (
	"context"
	"encoding/json"
	"math"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// maxDollars keeps a nonsensical cost from overflowing the total.
const maxDollars = 1e9

// handle serves what the agent sends. The runner offers no files and no terminals: an agent uses its own.
func (c *client) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	switch method {
	case acp.ClientMethodSessionUpdate:
		defer c.lines.handled()
		var note acp.SessionNotification
		if err := json.Unmarshal(params, &note); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		c.update(note.Update)
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		var request acp.RequestPermissionRequest
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		return acp.RequestPermissionResponse{Outcome: c.askPermission(ctx, request)}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

func (c *client) update(u acp.SessionUpdate) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !c.live:
	case u.AgentMessageChunk != nil:
		if id := orZero(u.AgentMessageChunk.MessageId); id != c.messageID {
			c.messageID = id
			c.report.EndMessage()
		}
		c.thinking = false
		c.report.Say(words(u.AgentMessageChunk.Content))
	case u.AgentThoughtChunk != nil && !c.thinking:
		c.thinking = true
		c.report.Log(wire.Event{Type: model.AgentThinking})
	case u.ToolCall != nil:
		c.thinking = false
		c.report.EndMessage()
		c.logProgress(c.merge(updateOfNewCall(u.ToolCall)))
	case u.ToolCallUpdate != nil:
		c.logProgress(c.merge(updateOfKnownCall(u.ToolCallUpdate)))
	case u.UsageUpdate != nil && u.UsageUpdate.Cost != nil:
		c.addCost(*u.UsageUpdate.Cost)
	case u.CurrentModeUpdate != nil && u.CurrentModeUpdate.CurrentModeId != askingMode:
		c.report.Log(wire.Notice("The agent changed to its mode " + string(u.CurrentModeUpdate.CurrentModeId) + ", in which it may not ask before it acts."))
	}
}

// addCost adds the rise in the agent's running total. A total that fell has started again from zero.
func (c *client) addCost(cost acp.Cost) {
	if !strings.EqualFold(cost.Currency, "USD") || cost.Amount < 0 {
		return
	}
	total := agent.Micros(math.Round(min(cost.Amount, maxDollars) * 100 * float64(agent.Cent)))
	if total < c.reported {
		c.reported = 0
	}
	c.report.Spend(total - c.reported)
	c.reported = total
}

func words(block acp.ContentBlock) string {
	switch {
	case block.Text != nil:
		return block.Text.Text
	case block.Image != nil:
		return "[image " + block.Image.MimeType + "]"
	case block.ResourceLink != nil:
		return block.ResourceLink.Uri
	}
	return "[content that is not text]"
}
