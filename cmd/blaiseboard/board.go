package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/filter"
	"blaiseboard/internal/setup/config"
	"blaiseboard/ui"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// needTerminal names the command that does the same job for a script.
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
	sources, err := c.sources(cfg)
	if err := errors.Join(err, needTerminal("blaiseboard ls")); err != nil {
		return err
	}
	return c.showBoard(cfg, sources, true)
}

// showBoard runs the live board. Unless it is to keep things, it writes nothing but a recording that was asked for.
func (c *cli) showBoard(cfg config.Config, sources []feed.Source, keep bool) error {
	if _, err := filter.Parse(c.filter); err != nil {
		return usageError{err}
	}
	plan := attendance{config: cfg, sources: sources, keep: keep}
	if notify := cfg.Notify; notify.Bell || notify.Terminal {
		plan.alert = func(text string) { ui.Alert(os.Stdout, text, notify.Bell, notify.Terminal) }
	}
	return c.attend(context.Background(), plan, func(ctx context.Context, board *feed.Board, attendant *desk.Desk) error {
		screen := screenOptions(cfg)
		screen.Filter, screen.ReadOnly, screen.Title, screen.Desk = c.filter, c.readOnly, cfg.Notify.Title, attendant
		return ui.Run(ctx, board.View(), screen)
	})
}
