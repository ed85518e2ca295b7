package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/setup/sources"
)

func recordCommand() *cobra.Command {
	var path string
	cmd := &cobra.Command{
		Use: "record -o FILE", Short: "Record every session, with no screen", Args: takes(0, 0),
		Long: `Append every session's events and objects to a recording, until SIGINT or SIGTERM.
The file is JSON Lines, private to you, and holds no key. It sends nothing, and
applies no rules.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if path == "" {
				return misuse("name the recording with -o FILE")
			}
			ctx, stop := untilStopped()
			defer stop()
			board, err := selectionOf(cmd).connect(func(options *feed.Options) { options.Record = path })
			if err != nil {
				return err
			}
			view := board.View()
			board.Start()
			warn("recording " + sources.Names(board.sources) + " to " + path + ". Ctrl+C stops.")
			reportTrouble(ctx, view)
			return board.Close()
		},
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "append to this `FILE`")
	return cmd
}

// reportTrouble says when a source or the disk fails, and when it recovers.
func reportTrouble(ctx context.Context, view *feed.View) {
	told := map[string]string{}
	tell := func(subject, problem string) {
		if problem != told[subject] && problem != "" {
			warn(subject + ": " + problem)
		} else if problem != told[subject] {
			warn(subject + ": working again")
		}
		told[subject] = problem
	}
	tick := time.NewTicker(time.Second / 2)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-view.Done():
			return
		case <-tick.C:
		}
		update := view.Update()
		tell("the disk", update.Problem)
		for _, h := range update.Sources {
			tell(h.Name, h.Problem)
		}
	}
}
