package daemon

import (
	"context"
	"errors"
	"time"
)

// ErrSettled is for a request that is no longer open, or that we have replied to.
var ErrSettled = errors.New("the request is no longer open")

// Reply answers a request at most once, and waits for it to close. The daemon does not say whose answer closed it.
// first runs once the request is ours to answer. If it fails, the request is left open.
func (c *Client) Reply(ctx context.Context, thread string, request Request, result any, first func() error) error {
	isOpen := func(t *tracked) bool { return t.indexOf(request.id) >= 0 }
	taken := false
	c.update(thread, func(t *tracked) {
		if taken = isOpen(t) && !t.replied[string(request.id)]; taken {
			t.replied[string(request.id)] = true
		}
	})
	if !taken {
		return ErrSettled
	}
	if err := first(); err != nil {
		c.update(thread, func(t *tracked) { delete(t.replied, string(request.id)) })
		return err
	}
	if err := c.rpc.write(outgoing{ID: request.id, Result: result}); err != nil {
		return err
	}
	return c.await(ctx, thread, patience, func(t *tracked) bool { return !isOpen(t) })
}

type textInput struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type messageParams struct {
	threadParams
	Turn  string      `json:"expectedTurnId,omitempty"`
	Input []textInput `json:"input"`
}

// Say gives a thread a message of the user's. It joins the turn that is running, or starts one.
func (c *Client) Say(ctx context.Context, thread, text string) error {
	sent := time.Now()
	if err := c.rpc.call(ctx, "turn/start", messageParams{threadParams{thread}, "", []textInput{{"text", text}}}, nil); err != nil {
		return err
	}
	// The status follows the reply, and a pause in between would find nothing to stop. The message has arrived either way.
	_ = c.await(ctx, thread, patience, func(t *tracked) bool { return t.activity != Idle || t.since.After(sent) })
	return nil
}

// Steer adds a message of the user's to one turn, and is refused if that has ended.
func (c *Client) Steer(ctx context.Context, thread, turn, text string) error {
	return c.rpc.call(ctx, "turn/steer", messageParams{threadParams{thread}, turn, []textInput{{"text", text}}}, nil)
}

// Interrupt stops a thread's turn as Esc does, unless it ends first. A command that it has started goes on.
func (c *Client) Interrupt(ctx context.Context, thread string) error {
	const again = 50 * time.Millisecond
	// The list of turns and the status disagree for a moment as a turn starts or ends.
	for start := time.Now(); ; {
		err := c.interruptLastTurn(ctx, thread)
		if !errors.As(err, new(*Refusal)) || time.Since(start) > patience {
			return err
		}
		ended := false
		err = c.await(ctx, thread, again, func(t *tracked) bool {
			ended = t.activity == Idle || t.activity == closed
			return ended
		})
		if ended || err != nil {
			return err
		}
	}
}

func (c *Client) interruptLastTurn(ctx context.Context, thread string) error {
	var page turnsPage
	if err := c.rpc.call(ctx, "thread/turns/list", lastTurn{thread, 1, "notLoaded"}, &page); err != nil {
		return err
	}
	if len(page.Turns) == 0 || page.Turns[0].Status != "inProgress" {
		return &Refusal{"it lists no turn that is running"}
	}
	params := struct {
		threadParams
		Turn string `json:"turnId"`
	}{threadParams{thread}, page.Turns[0].ID}
	return c.rpc.call(ctx, "turn/interrupt", params, nil)
}
