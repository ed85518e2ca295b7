package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/filter"
	"blaiseboard/internal/operator/rules"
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
	options, err := c.feedOptions(sources)
	if err != nil {
		return err
	}
	if _, err := filter.Parse(c.filter); err != nil {
		return usageError{err}
	}
	var log *decisions.Writer
	if keep {
		log, options.CacheDir = &decisions.Writer{Path: c.paths.Decisions}, c.paths.Cache
	}
	attendant, err := desk.New(c.deskOptions(cfg, log))
	if err != nil {
		return err
	}
	options.OnCommand = asDecisions(func(d decisions.Decision) {
		attendant.Decided(d)
		if keep {
			attendant.Complain(logFailure, log.Write(d))
		}
	})
	board, err := feed.New(options)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() { <-board.Done(); cancel() }()
	attended := make(chan error)
	go func() {
		err := attendant.Run(ctx, board.View())
		cancel()
		attended <- err
	}()
	board.Start()
	screen := screenOptions(cfg)
	screen.Filter, screen.ReadOnly, screen.Title, screen.Desk = c.filter, c.readOnly, cfg.Notify.Title, attendant
	err = ui.Run(ctx, board.View(), screen)
	cancel()
	return errors.Join(err, <-attended, board.Close())
}

// deskOptions sets up a desk. With no decision log, it keeps nothing else either.
func (c *cli) deskOptions(cfg config.Config, log *decisions.Writer) desk.Options {
	options := desk.Options{Silence: cfg.Silence}
	if notify := cfg.Notify; notify.Bell || notify.Terminal {
		options.Alert = func(text string) { ui.Alert(os.Stdout, text, notify.Bell, notify.Terminal) }
	}
	if !c.readOnly {
		options.Rules = cfg.Rules
	}
	if log != nil {
		options.LogPath, options.CheckLog = log.Path, log.Check
		options.MarksPath, options.Command = c.paths.Marks, cfg.Notify.Command
		options.SaveRule = func(rule rules.Rule) error { return config.SaveDraft(c.paths.Drafts, rule, time.Now()) }
	}
	return options
}
