// Package notices tells a person of the inbox's items, at least once each, for as long as they need one.
//
// Each way of telling is a [Channel] with a [Courier] of its own. So one that fails or is stuck holds up no
// other, in this process or in another. An item counts as told only once its channel has taken it.
package notices

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"blaiseboard/internal/logformat/redact"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/sys/shell"
)

// Notice is an item that a person is to be told of.
type Notice struct {
	inbox.Item
	// Key is the same for the item in every process.
	Key string
	// After, if set, is the earliest telling that counts. It is for a key that stands for one outage after another.
	After time.Time
}

// Channel is one way of telling a person.
type Channel struct {
	// Name is the same in every process that tells in this way. Only one of them tells of each item.
	Name string
	// Failure is what to say when tell fails.
	Failure string
	// together is set where the items that are due go in one telling.
	together bool
	// timed is set where tell gives up by itself, so that a long one is no sign of being stuck.
	timed bool
	tell  func(context.Context, []inbox.Item) error
}

const (
	commandTimeout = 30 * time.Second
	// commandGrace is how long a command may go on once its courier is told to stop. That spares a repeat.
	commandGrace = time.Second
)

// Terminal rings a terminal. Items that come together share one alert.
func Terminal(masking redact.Policy, alert func(text string) error) Channel {
	return Channel{Name: "terminal", Failure: "the terminal cannot be rung", together: true, tell: func(_ context.Context, items []inbox.Item) error {
		return alert(alertText(items, masking))
	}}
}

// Journal hands each item's words to a function that prints them.
func Journal(masking redact.Policy, printLine func(Words) error) Channel {
	return Channel{Name: "journal", Failure: "a notice cannot be printed", tell: func(_ context.Context, items []inbox.Item) error {
		return printLine(wordsOf(items[0], masking))
	}}
}

// Command runs a shell command for each item, which it gets as JSON on stdin.
func Command(masking redact.Policy, line string) Channel {
	return Channel{Name: "command", Failure: "the notify command failed", timed: true, tell: func(ctx context.Context, items []inbox.Item) error {
		data, err := json.Marshal(wordsOf(items[0], masking))
		if err != nil {
			return err
		}
		running, cancel := context.WithTimeout(context.WithoutCancel(ctx), commandTimeout)
		defer cancel()
		forget := context.AfterFunc(ctx, func() { time.AfterFunc(commandGrace, cancel) })
		defer forget()
		_, err = shell.Output(running, line, bytes.NewReader(append(data, '\n')))
		return err
	}}
}
