package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"blaiseboard/feed"
	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/filter"
	"blaiseboard/internal/setup/config"
	"blaiseboard/ui"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// needTerminal fails if stdout is not a terminal. The error names the command to use in a script instead.
func needTerminal(instead string) error {
	if !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return fmt.Errorf("this needs a terminal, and stdout is not one: for a script or a pipe, use '%s'", instead)
	}
	return nil
}

func screenOptions(cfg config.Config) ui.Options {
	return ui.Options{Keys: cfg.Keys, Theme: cfg.Theme, Mouse: cfg.Mouse, Silence: cfg.Silence}
}

func (c *cli) liveBoard() error {
	cfg, err := c.config()
	if err != nil {
		return err
	}
	sources, err := c.sources(cfg, true)
	if err := errors.Join(err, needTerminal("blaiseboard ls")); err != nil {
		return err
	}
	return c.showBoard(cfg, sources, true)
}

// showBoard runs the live board. Unless keep is set, it writes nothing but a recording that was asked for.
func (c *cli) showBoard(cfg config.Config, sources []feed.Source, keep bool) error {
	if _, err := filter.Parse(c.filter); err != nil {
		return usageError{err}
	}
	plan := attendance{config: cfg, sources: sources, keep: keep, tell: c.notices.add}
	if notify := cfg.Notify; notify.Bell || notify.Terminal {
		plan.alert = func(text string) error { return ui.Ring(os.Stdout, text, notify.Bell, notify.Terminal) }
	}
	return c.attend(context.Background(), plan, func(ctx context.Context, board *feed.Board, attendant *desk.Desk) error {
		screen := screenOptions(cfg)
		screen.Filter, screen.ReadOnly, screen.Title, screen.Desk = c.filter, c.readOnly, cfg.Notify.Title, attendant
		where := c.archiveFor(cfg, c.notices.add)
		if !keep || where.Path == "" {
			return ui.Run(ctx, board.View(), screen)
		}
		kept := archive.New(archive.Config(where))
		defer kept.Close()
		return ui.Run(ctx, searchableView{View: board.View(), archive: kept, notices: &c.notices}, screen)
	})
}
