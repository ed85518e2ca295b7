package acpclient

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

const (
	// maxDollars keeps a nonsensical cost from overflowing the total.
	maxDollars = 1e9
	// lateTextDelay is how soon text that comes after the end of a turn is stored.
	lateTextDelay = 100 * time.Millisecond
)

// handle serves what the agent sends. The runner offers no terminals: an agent uses its own.
// Messages are read field by field, since real agents send values that the protocol does not list.
func (c *client) handle(ctx context.Context, method string, raw json.RawMessage) (any, *acp.RequestError) {
	params := gjson.ParseBytes(raw)
	switch method {
	case acp.ClientMethodSessionUpdate:
		defer c.lines.handled()
		c.update(params.Get("update"))
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		request := c.openRequest(params)
		c.lines.requestTaken()
		return acp.RequestPermissionResponse{Outcome: c.awaitVerdict(ctx, request)}, nil
	case acp.ClientMethodElicitationCreate:
		defer c.countAsOpen()()
		return c.elicit(ctx, params), nil
	case acp.ClientMethodFsReadTextFile:
		return c.readFile(ctx, params)
	case acp.ClientMethodFsWriteTextFile:
		defer c.countAsOpen()()
		return c.writeFile(ctx, params)
	}
	return nil, acp.NewMethodNotFound(method)
}

// countAsOpen counts a request as open until the function that it returns is called.
func (c *client) countAsOpen() func() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.openRequests++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.closeRequest()
	}
}

func (c *client) update(update gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.live {
		return
	}
	c.noteActivity()
	switch update.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		c.say(update)
	case "agent_thought_chunk":
		if !c.thinking {
			c.thinking = true
			c.report.Log(wire.Event{Type: model.AgentThinking})
		}
	case "tool_call":
		c.thinking = false
		c.report.EndMessage()
		c.updateCall(update)
	case "tool_call_update":
		c.updateCall(update)
	case "plan":
		c.logPlan(update.Get("entries"))
	case "session_info_update":
		c.report.SuggestTitle(update.Get("title").Str)
	case "usage_update":
		c.logContext(model.ContextUse{Used: update.Get("used").Int(), Size: update.Get("size").Int()})
		c.addCost(update.Get("cost"))
	case "current_mode_update":
		c.offer.setMode(update.Get("currentModeId").Str)
		c.logMode()
	case "config_option_update":
		c.offer.readOptions(update.Get("configOptions"))
		c.logMode()
	}
}

func (c *client) say(chunk gjson.Result) {
	if id := chunk.Get("messageId").Str; id != c.messageID {
		c.messageID = id
		c.report.EndMessage()
	}
	c.thinking = false
	c.report.Say(words(chunk.Get("content")))
	// Outside a turn nothing else will end the message. The delay lets its pieces join.
	if !c.inTurn && c.lateText == nil {
		c.lateText = time.AfterFunc(lateTextDelay, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.lateText = nil
			c.report.EndMessage()
		})
	}
}

func (c *client) logPlan(entries gjson.Result) {
	steps := []model.Step{}
	for _, entry := range entries.Array() {
		steps = append(steps, model.Step{Text: entry.Get("content").Str, Status: model.StepStatus(entry.Get("status").Str)})
	}
	if c.plan == nil || !slices.Equal(steps, c.plan) {
		c.plan = steps
		c.report.Log(wire.Event{Type: model.RunnerPlan, Steps: steps})
	}
}

// logContext logs only a change of a whole percent, since some agents report after every few tokens.
func (c *client) logContext(use model.ContextUse) {
	if use.Size > 0 && use.Used >= 0 && (use.Size != c.context.Size || use.Percent() != c.context.Percent()) {
		c.context = use
		c.report.Note(wire.Event{Type: model.RunnerContext, Context: &use})
	}
}

// addCost adds the rise in the agent's running total. A total that fell has started again from zero.
func (c *client) addCost(cost gjson.Result) {
	amount := cost.Get("amount")
	if !strings.EqualFold(cost.Get("currency").Str, "USD") || amount.Type != gjson.Number || amount.Num < 0 {
		return
	}
	total := agent.Micros(math.Round(min(amount.Num, maxDollars) * 100 * float64(agent.Cent)))
	if total < c.reported {
		c.reported = 0
	}
	c.report.Spend(total - c.reported)
	c.reported = total
}

func words(block gjson.Result) string {
	switch block.Get("type").Str {
	case "text":
		return block.Get("text").Str
	case "image":
		return "[image " + block.Get("mimeType").Str + "]"
	case "resource_link":
		return block.Get("uri").Str
	}
	return "[content that is not text]"
}
