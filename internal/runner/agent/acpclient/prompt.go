package acpclient

import (
	"context"
	"fmt"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// Prompt implements agent.Agent. A reason for a denial that could not be given
// during the agent's turn becomes a prompt of its own, inside the same turn of ours.
func (c *client) Prompt(ctx context.Context, prompt []wire.Block) (agent.Outcome, error) {
	if ctx.Err() != nil {
		// Nothing is sent, so the transcript and the reasons stay for the next prompt.
		c.endTurn(true)
		return agent.Outcome{Cancelled: true, NotSent: true}, nil
	}
	blocks := slices.Concat(c.takeReasons(), c.blocks(prompt))
	if c.preamble != "" {
		blocks = slices.Insert(blocks, 0, acp.TextBlock(c.preamble))
	} else {
		c.remember()
	}
	return c.runTurn(ctx, blocks)
}

// Follow implements agent.Follower.
func (c *client) Follow(ctx context.Context) (agent.Outcome, error) { return c.runTurn(ctx, nil) }

// runTurn sends a prompt. With no blocks, it waits for the work that is already going on.
func (c *client) runTurn(ctx context.Context, blocks []acp.ContentBlock) (agent.Outcome, error) {
	for {
		c.beginTurn()
		stop, err := acp.StopReasonEndTurn, error(nil)
		if len(blocks) > 0 {
			stop, err = c.exchange(ctx, blocks)
		}
		if err == nil && stop == acp.StopReasonEndTurn && (len(blocks) == 0 || c.hasOpenRequests()) {
			stop, err = c.awaitQuiet(ctx)
		}
		voided := c.endTurn(err != nil || stop != acp.StopReasonEndTurn)
		if err != nil {
			return agent.Outcome{Cancelled: ctx.Err() != nil}, err
		}
		// Save the conversation's id only once the agent has had the transcript, or reopening it would lose the history.
		c.preamble = ""
		c.remember()
		c.awaitSteering()
		switch {
		case stop == acp.StopReasonCancelled || voided && ctx.Err() != nil:
			return agent.Outcome{Cancelled: true}, nil
		case stop == acp.StopReasonRefusal:
			return agent.Outcome{Stop: model.StopRefusal}, nil
		case stop != acp.StopReasonEndTurn:
			return agent.Outcome{}, fmt.Errorf("the agent stopped before it was done, with the reason %.64q", stop)
		case ctx.Err() != nil:
			return agent.Outcome{Stop: model.StopEndTurn}, nil
		}
		if blocks = c.takeReasons(); len(blocks) == 0 {
			return agent.Outcome{Stop: model.StopEndTurn}, nil
		}
	}
}

func (c *client) remember() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.remembered {
		c.remembered = true
		c.memory.Conversation = string(c.session)
		c.memory.Reported = 0
		c.report.Remember(c.memory)
	}
}

// exchange sends one prompt. Its request is never abandoned, which would lose the usage in the answer.
func (c *client) exchange(ctx context.Context, blocks []acp.ContentBlock) (acp.StopReason, error) {
	var answer acp.PromptResponse
	var err error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		answer, err = acp.SendRequest[acp.PromptResponse](c.conn, context.WithoutCancel(ctx), acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: c.session, Prompt: blocks})
	}()
	select {
	case <-answered:
	case <-ctx.Done():
		if !c.cancel(answered) {
			return acp.StopReasonCancelled, nil
		}
	}
	if err != nil {
		return "", c.explain(err)
	}
	if u := answer.Usage; u != nil {
		c.report.Count(wire.Tokens{Input: u.InputTokens, Output: u.OutputTokens, CacheRead: orZero(u.CachedReadTokens), CacheCreation: orZero(u.CachedWriteTokens)})
	}
	return answer.StopReason, nil
}

// cancel reports whether the agent obeyed.
func (c *client) cancel(answered <-chan struct{}) bool {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_ = c.conn.SendNotification(context.Background(), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: c.session})
	}()
	// The cancel must be out before the next prompt is, or it would stop that one.
	if closedWithin(c.grace, answered) && closedWithin(c.grace, sent) {
		return true
	}
	c.kill()
	c.report.Log(wire.Notice(fmt.Sprintf("The agent did not stop within %v, and was killed.", c.grace)))
	return false
}

func (c *client) blocks(prompt []wire.Block) []acp.ContentBlock {
	var blocks []acp.ContentBlock
	for _, block := range prompt {
		switch {
		case block.Source == nil:
			blocks = append(blocks, acp.TextBlock(block.Text))
		case c.sees:
			blocks = append(blocks, acp.ImageBlock(block.Source.Data, block.Source.MediaType))
		default:
			c.report.Log(wire.Notice("This agent takes no images, so one was left out of the message."))
			blocks = append(blocks, acp.TextBlock("[an image that you cannot be shown]"))
		}
	}
	return blocks
}

func (c *client) takeReasons() []acp.ContentBlock {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.reasons) == 0 {
		return nil
	}
	text := strings.Join(c.reasons, "\n")
	c.reasons = nil
	return []acp.ContentBlock{acp.TextBlock(text)}
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
