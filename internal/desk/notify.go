package desk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"blaiseboard/internal/inbox"
	"blaiseboard/internal/shell"
	"blaiseboard/model"
)

const commandTimeout = 30 * time.Second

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
	return fmt.Sprintf("%s: %s: %s", cmp.Or(item.Row.Title, item.Row.ID), item.Row.State.Words(), item.Text)
}

// runCommands runs one at a time, so that a slow command holds up nothing but its own queue.
func (d *Desk) runCommands(ctx context.Context) {
	if d.options.Command == "" {
		return
	}
	tick := time.NewTicker(batchEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-ctx.Done():
		}
		d.mu.Lock()
		queue := d.queue
		d.queue = nil
		d.mu.Unlock()
		for _, item := range queue {
			if ctx.Err() == nil {
				d.Complain("the notify command failed", d.runCommand(ctx, item))
				continue
			}
			d.mu.Lock()
			delete(d.marks.Announced, item.ID) // The next run announces it.
			d.unsaved = true
			d.mu.Unlock()
		}
		if ctx.Err() != nil {
			return
		}
	}
}

func (d *Desk) runCommand(ctx context.Context, item inbox.Item) error {
	data, err := json.Marshal(notice{
		Version: 1, ID: item.ID, Kind: item.Kind, Source: item.Row.Source, Session: item.Row.ID, Title: item.Row.Title,
		State: item.Row.State, Text: item.Text, Call: item.Call.ID, Since: item.Since,
	})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	_, err = shell.Output(ctx, d.options.Command, bytes.NewReader(append(data, '\n')))
	return err
}
