// Package examples is the Go promise: every name that the released examples of model, feed
// and ui use, as they use it. It is compiled and never run. Add to it, and change nothing.
package examples

import (
	"context"
	"fmt"
	"io"

	"blaiseboard/feed"
	"blaiseboard/model"
	"blaiseboard/ui"
)

func reduce(raw []byte) {
	var session model.Session
	if event, err := model.Decode(raw); err == nil {
		session.Apply(event)
	}
	summary := session.Summary()
	fmt.Println(summary.State, summary.Reason)
}

func deny(ctx context.Context, name, url, key string) error {
	board, err := feed.New(feed.Options{Sources: []feed.Source{{Name: name, URL: url, Key: key}}})
	if err != nil {
		return err
	}
	defer board.Close()
	var named *feed.Board = board
	view := named.View()
	board.Start()
	for range view.Changed() {
		for _, row := range view.Update().Rows {
			if row.State == model.NeedsAction {
				call := row.Waiting[0]
				_, err := board.Do(ctx, model.Command{Action: model.ActionDeny, Session: row.Key(), Call: call.ID})
				return err
			}
		}
	}
	return nil
}

func explain(paths []string, stdin io.Reader) error {
	sessions, err := feed.Files{Paths: paths, Stdin: stdin}.Explain()
	fmt.Println(sessions[0].Row.State, sessions[0].Row.Cost.Cents)
	return err
}

func replay(ctx context.Context, paths []string, theme string) error {
	replay, err := feed.Files{Paths: paths}.Replay()
	if err != nil {
		return err
	}
	defer replay.Close()
	return ui.Replay(ctx, replay, ui.Options{Theme: theme})
}
