package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/drill/coursedir"
	"blaiseboard/internal/setup/config"
	"blaiseboard/model"
	"blaiseboard/ui"
)

func replayCommand() *cobra.Command {
	var courseFlag string
	cmd := &cobra.Command{
		Use: "replay FILE...", Short: "Play recordings and logs on the board",
		Long: `Play recordings, logs, directories of them, or standard input (-) on the board.
Space pauses, the arrows step forward and back, [ and ] jump between stops, and
- and + change the speed. Nothing can be sent. Logs of Claude Code and Codex
open too, and several of them open at their end.

With --course it opens a course's logs at their end. There B bookmarks a moment
and takes a note, V labels a call, and M lists the bookmarks.`,
		Example: "  blaiseboard replay shift.jsonl\n  blaiseboard replay ~/.claude/projects ~/.codex/sessions\n  blaiseboard replay --course night-shift",
		Args: func(cmd *cobra.Command, paths []string) error {
			if courseFlag != "" {
				return nil
			}
			return takes(1, -1)(cmd, paths)
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			courseDir, err := courseIn(courseFlag, paths)
			if err != nil {
				return err
			}
			if paths, err = withLocalLogs(selectionOf(cmd).Terminals, paths); err != nil {
				return err
			}
			return playLogs(pathsOf(cmd), courseDir, paths)
		},
	}
	cmd.Flags().StringVar(&courseFlag, "course", "", "play the course in this `DIR`, and keep bookmarks there")
	return cmd
}

func playLogs(home config.Paths, courseDir string, paths []string) error {
	cfg, err := home.Load()
	if err != nil {
		return err
	}
	if courseDir != "" {
		return replayCourse(courseDir, screenOptions(cfg))
	}
	var notices remarks
	defer notices.print()
	replay, err := feed.Files{Paths: paths, Stdin: os.Stdin, Warn: notices.add}.OpenReplay()
	if err != nil {
		return err
	}
	defer replay.Close()
	notices.print() // Files that load while the board has the terminal may add more.
	if err := needTerminal("blaiseboard explain"); err != nil {
		return err
	}
	err = ui.Replay(context.Background(), replay, screenOptions(cfg))
	_, _, _, loadErr := replay.CatchUp()
	return errors.Join(err, loadErr)
}

func replayCourse(dir string, options ui.Options) error {
	course, err := coursedir.Open(dir, files)
	if err != nil {
		return err
	}
	defer course.Close()
	replay, err := files([]string{coursedir.Logs(dir)}).Replay()
	if err != nil {
		return err
	}
	defer replay.Close()
	if err := needTerminal("blaiseboard explain"); err != nil {
		return err
	}
	replay.Seek(replay.Len())
	options.Course = course
	return ui.Replay(context.Background(), replay, options)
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
