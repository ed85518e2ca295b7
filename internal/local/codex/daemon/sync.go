package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

type threadParams struct {
	ThreadID string `json:"threadId"`
}

type turnsPage struct {
	Turns []struct {
		ID     string            `json:"id"`
		Status string            `json:"status"`
		Items  []json.RawMessage `json:"items"`
	} `json:"data"`
}

// lastTurn asks for a page that holds only the newest turn.
type lastTurn struct {
	ThreadID string `json:"threadId,omitempty"`
	Limit    int    `json:"limit"`
	Items    string `json:"itemsView"`
}

// List learns which threads are loaded. It also shows that the daemon still replies.
func (c *Client) List(ctx context.Context) error {
	asked := time.Now()
	var loaded struct {
		IDs []string `json:"data"`
	}
	if err := c.rpc.call(ctx, "thread/loaded/list", struct{}{}, &loaded); err != nil {
		return err
	}
	changed := false
	c.mu.Lock()
	for id, t := range c.threads {
		if (t.activity == closed || !slices.Contains(loaded.IDs, id)) && t.since.Before(asked) {
			delete(c.threads, id)
			changed = true
		}
	}
	for _, id := range loaded.IDs {
		if c.threads[id] == nil {
			c.threads[id], changed = newTracked(), true
		}
	}
	c.mu.Unlock()
	if changed {
		c.changed()
	}
	return nil
}

// Sync reads the threads that are new, subscribes to those that wait, and lets go of the rest,
// since a subscriber keeps a thread loaded and locked. With nothing to do it makes no request.
func (c *Client) Sync(ctx context.Context) error {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	steps := []struct {
		isDue func(*tracked) bool
		do    func(context.Context, string) error
	}{
		{func(t *tracked) bool { return t.facts == nil && t.activity != closed }, c.read},
		{func(t *tracked) bool { return t.activity == Waiting && t.subscribed.IsZero() }, c.subscribe},
		{func(t *tracked) bool { return t.activity != Waiting && t.mayBeSubscribed }, c.unsubscribe},
	}
	for _, step := range steps {
		for _, id := range c.threadsWhere(step.isDue) {
			// A refusal is about one thread, which may have closed since.
			if err := step.do(ctx, id); err != nil && !errors.As(err, new(*Refusal)) {
				return err
			}
		}
	}
	return nil
}

func (c *Client) threadsWhere(is func(*tracked) bool) (ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, t := range c.threads {
		if is(t) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *Client) read(ctx context.Context, id string) error {
	var reply struct {
		Thread struct {
			Facts
			Status json.RawMessage `json:"status"`
		} `json:"thread"`
	}
	if err := c.rpc.call(ctx, "thread/read", threadParams{id}, &reply); err != nil {
		return err
	}
	c.update(id, func(t *tracked) {
		t.facts = &reply.Thread.Facts
		if t.since.IsZero() {
			t.activity = activityOf(reply.Thread.Status)
		}
	})
	return nil
}

// subscribe has the daemon send a thread's open requests again. It would load a thread
// that is not loaded, so it is only for one that waits.
func (c *Client) subscribe(ctx context.Context, id string) error {
	params := struct {
		threadParams
		ExcludeTurns bool     `json:"excludeTurns"`
		Page         lastTurn `json:"initialTurnsPage"`
	}{threadParams{id}, true, lastTurn{Limit: 1, Items: "full"}}
	var reply struct {
		Page turnsPage `json:"initialTurnsPage"`
	}
	// We were not told when the requests of an earlier subscription closed.
	c.update(id, func(t *tracked) { t.requests, t.mayBeSubscribed = nil, true })
	err := c.rpc.call(ctx, "thread/resume", params, &reply)
	if err != nil && !errors.As(err, new(*Refusal)) {
		return err
	}
	c.update(id, func(t *tracked) {
		t.subscribed = time.Now()
		for _, turn := range reply.Page.Turns {
			for _, text := range turn.Items {
				if item, isPatch := patchIn(text); isPatch {
					t.changes[item.ID] = item.Changes
				}
			}
		}
	})
	return err
}

func (c *Client) unsubscribe(ctx context.Context, id string) error {
	c.update(id, func(t *tracked) {
		t.subscribed, t.mayBeSubscribed, t.requests = time.Time{}, false, nil
		clear(t.changes)
		clear(t.replied)
	})
	return c.rpc.call(ctx, "thread/unsubscribe", threadParams{id}, nil)
}

// Settle is Sync for a caller who looks only once: it also waits for the requests that are on their way.
func (c *Client) Settle(ctx context.Context) error {
	if err := c.Sync(ctx); err != nil {
		return err
	}
	waiting := c.threadsWhere(func(t *tracked) bool { return t.activity == Waiting })
	for _, id := range waiting {
		if err := c.await(ctx, id, replayTime, func(t *tracked) bool { return !t.view(id).Pending }); err != nil {
			return err
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	// A thread's requests come in one burst, and one more reply comes behind it.
	return c.List(ctx)
}
