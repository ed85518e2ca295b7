package main

import (
	"context"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/model"
	"blaiseboard/ui"
)

func (c *cli) replayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "replay FILE...", Short: "Play recordings and logs on the board", Args: takes(1, -1),
		Long: `Play recordings, logs, directories of them, or standard input (-) on the board.
Space pauses, the arrows step forward and back, [ and ] jump between stops, and
- and + change the speed. Nothing can be sent. Logs of Claude Code and Codex
open too, and several of them open at their end.`,
		Example: "  blaiseboard replay shift.jsonl\n  blaiseboard replay ~/.claude/projects ~/.codex/sessions",
		RunE: func(_ *cobra.Command, paths []string) error {
			cfg, err := c.config()
			if err != nil {
				return err
			}
			replay, err := files(paths).Replay()
			if err != nil {
				return err
			}
			defer replay.Close()
			if err := needTerminal("blaiseboard explain"); err != nil {
				return err
			}
			return ui.Replay(context.Background(), replay, screenOptions(cfg))
		},
	}
}

// eachSession hands over every session in the files as its log leaves it, in the files' order.
func eachSession(from feed.Files, use func([]*model.Row, func(model.SessionKey) model.Log) error) error {
	sessions, err := from.Sessions()
	if err != nil {
		return err
	}
	defer sessions.Close()
	return use(sessions.Rows, sessions.Log)
}
