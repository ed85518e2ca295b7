package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/desk"
)

func watchCommand() *cobra.Command {
	return withNoRedact(&cobra.Command{
		Use: "watch", Short: "Run the rules and the notifications with no screen", Args: takes(0, 0),
		Long: `Follow your sources until interrupted, answer calls by your rules, and run your
notify command for what needs a person. It keeps the archive up to date, and prints
a line for each thing that it does.

Each thing that needs a person is announced at least once, with secrets masked,
and so is a source that cannot be read. If several boards and watchers run on this
machine, one runs the rules of each source. When it exits, another takes over.`,
		RunE: watch,
	})
}

func watch(cmd *cobra.Command, _ []string) error {
	ctx, stop := untilStopped()
	defer stop()
	chosen := selectionOf(cmd).wholeFleet()
	cfg, all, err := chosen.load()
	if err != nil {
		return err
	}
	journal := newJournal(maskingOf(cmd, cfg))
	defer journal.close()
	if cfg.Notify.Command == "" {
		journal.warn("notifications are only printed here: to send them elsewhere, set notify.command in " + chosen.paths.Config)
	}
	plan := attendance{selection: chosen, config: cfg, sources: all, masking: journal.masking, keep: true, tell: journal.warn, journal: journal}
	return plan.attend(ctx, func(ctx context.Context, board *feed.Board, _ *desk.Desk) error {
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
