package desk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/sys/shell"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

const (
	commandTimeout = 30 * time.Second
	// commandGrace is how long a command may go on once the desk is told to stop. No other desk would run it again.
	commandGrace = time.Second
)

// notice is what the notify command reads.
type notice struct {
	Version int         `json:"version"`
	ID      string      `json:"id"`
	Kind    inbox.Kind  `json:"kind"`
	Source  string      `json:"source"`
	Session string      `json:"session"`
	Title   string      `json:"title"`
	State   model.State `json:"state"`
	Text    string      `json:"text"`
	Call    string      `json:"call,omitempty"`
	Since   time.Time   `json:"since,omitzero"`
}

func alertText(items []inbox.Item) string {
	if len(items) > 1 {
		return fmt.Sprintf("%d things need you", len(items))
	}
	item := items[0]
	// A long title must not crowd out what the session needs.
	return safetext.Cut(cmp.Or(item.Row.Title, item.Row.ID), 60) + ": " + item.Row.State.Words() + ": " + safetext.Cut(item.Text, 200)
}

// enqueue returns the items that were not waiting for the notify command already.
func (d *Desk) enqueue(items []inbox.Item) (added []inbox.Item) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, item := range items {
		if !d.inQueue[item.ID] {
			d.inQueue[item.ID] = true
			added = append(added, item)
		}
	}
	d.queue = append(d.queue, added...)
	if len(added) > 0 {
		select {
		case d.queued <- struct{}{}:
		default:
		}
	}
	return added
}

// runCommands runs one at a time, so that a slow command holds up nothing but its own queue.
func (d *Desk) runCommands(ctx context.Context) {
	for ctx.Err() == nil {
		if item, found := d.nextQueued(); found {
			d.deliver(ctx, item)
			continue
		}
		select {
		case <-d.queued:
		case <-ctx.Done():
		}
	}
}

func (d *Desk) nextQueued() (item inbox.Item, found bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if found = len(d.queue) > 0; found {
		item, d.queue = d.queue[0], d.queue[1:]
	}
	return item, found
}

// deliver claims an item only now, so that what is still queued when this process dies is left for the next desk.
func (d *Desk) deliver(ctx context.Context, item inbox.Item) {
	if len(d.claimNotices(item)) > 0 {
		d.Complain("the notify command failed", d.runCommand(ctx, item))
	}
	// A check that began before the claim may still see the item as new, so it is forgotten only later.
	time.AfterFunc(time.Minute, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.inQueue, item.ID)
	})
}

func (d *Desk) runCommand(ctx context.Context, item inbox.Item) error {
	data, err := json.Marshal(notice{
		Version: 1, ID: item.ID, Kind: item.Kind, Source: item.Row.Source, Session: item.Row.ID, Title: item.Row.Title,
		State: item.Row.State, Text: item.Text, Call: item.Call.ID, Since: item.Since,
	})
	if err != nil {
		return err
	}
	running, cancel := context.WithTimeout(context.WithoutCancel(ctx), commandTimeout)
	defer cancel()
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(commandGrace, cancel) })
	defer forget()
	_, err = shell.Output(running, d.options.Command, bytes.NewReader(append(data, '\n')))
	return err
}
