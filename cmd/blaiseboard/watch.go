package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/desk"
)

func (c *cli) watchCommand() *cobra.Command {
	return c.withNoRedact(&cobra.Command{
		Use: "watch", Short: "Run the rules and the notifications with no screen", Args: takes(0, 0),
		Long: `Follow your sources until interrupted, answer calls by your rules, and run your
notify command for what needs a person. It keeps the archive up to date, and prints
a line for each thing that it does.

Each thing that needs a person is announced at least once, with secrets masked,
and so is a source that cannot be read. If several boards and watchers run on this
machine, one runs the rules of each source. When it exits, another takes over.`,
		RunE: func(*cobra.Command, []string) error { return c.watch() },
	})
}

func (c *cli) watch() error {
	ctx, stop := untilStopped()
	defer stop()
	cfg, err := c.config()
	if err != nil {
		return err
	}
	sources, err := c.sources(cfg, true)
	if err != nil {
		return err
	}
	journal := newJournal(c.redaction(cfg))
	defer journal.close()
	if cfg.Notify.Command == "" {
		journal.warn("notifications are only printed here: to send them elsewhere, set notify.command in " + c.paths.Config)
	}
	plan := attendance{config: cfg, sources: sources, keep: true, tell: journal.warn, journal: journal}
	return c.attend(ctx, plan, func(ctx context.Context, board *feed.Board, _ *desk.Desk) error {
		view := board.View()
		defer view.Detach()
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-tick.C:
				plan.journal.health(view.Update())
			}
		}
	})
}
