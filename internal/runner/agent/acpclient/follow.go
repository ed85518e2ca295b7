package acpclient

import (
	"context"
	"errors"
	"slices"
	"time"

	acp "github.com/coder/acp-go-sdk"
)

func (c *client) beginTurn() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inTurn = true
}

// endTurn reports whether any call of the turn became void.
func (c *client) endTurn(stoppedEarly bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.EndMessage()
	c.closeCalls(stoppedEarly)
	voided := c.voided
	c.inTurn, c.voided, c.thinking = false, false, false
	return voided
}

func (c *client) hasOpenRequests() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.openRequests > 0
}

// noteActivity starts the wait for quiet again.
func (c *client) noteActivity() {
	select {
	case c.activity <- struct{}{}:
	default:
	}
}

func (c *client) isAtWork() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.openRequests > 0 || slices.ContainsFunc(c.calls, func(call *toolCall) bool { return call.phase == allowed || call.phase == runningUnasked })
}

// awaitQuiet follows work that goes on with no prompt open. The protocol has no word for its
// end, so it is over once no request or call is open and the agent has sent nothing for a moment.
func (c *client) awaitQuiet(ctx context.Context) (acp.StopReason, error) {
	for {
		var quiet <-chan time.Time
		if !c.isAtWork() {
			quiet = time.After(c.patience)
		}
		select {
		case <-c.activity:
		case <-quiet:
			return acp.StopReasonEndTurn, nil
		case <-c.dead:
			return "", c.explain(errors.New("it is gone"))
		case <-ctx.Done():
			noAnswerToAwait := make(chan struct{})
			close(noAnswerToAwait)
			c.cancel(noAnswerToAwait)
			return acp.StopReasonCancelled, nil
		}
	}
}
