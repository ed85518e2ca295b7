package main

import (
	"context"
	"errors"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
)

// attendance says which sources a long-running command attends to, and how.
type attendance struct {
	config  config.Config
	sources []feed.Source
	// keep is unset for the demo, which writes nothing but a recording that was asked for.
	keep bool
	// alert, if set, tells the person at the terminal that something needs them.
	alert func(text string)
}

// foreground is what a command does while its board and desk run. They stop when it returns.
type foreground func(ctx context.Context, board *feed.Board, attendant *desk.Desk) error

// attend is the set-up that the board and watch share: it follows the sources, and runs the desk on them.
func (c *cli) attend(ctx context.Context, plan attendance, work foreground) error {
	options, err := c.feedOptions(plan.sources)
	if err != nil {
		return err
	}
	var log *decisions.Writer
	if plan.keep {
		log = &decisions.Writer{Path: c.paths.Decisions}
		options.CacheDir = c.paths.Cache
	}
	attendant, err := desk.New(c.deskOptions(plan, log))
	if err != nil {
		return err
	}
	options.OnCommand = asDecisions(func(d decisions.Decision) {
		attendant.Decided(d)
		if plan.keep {
			attendant.Complain(logFailure, log.Write(d))
		}
	})
	board, err := feed.New(options)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		<-board.Done()
		cancel()
	}()
	attended := make(chan error)
	go func() {
		err := attendant.Run(ctx, board.View())
		cancel()
		attended <- err
	}()
	board.Start()
	err = work(ctx, board, attendant)
	cancel()
	return errors.Join(err, <-attended, board.Close())
}

// deskOptions sets up a desk. With no decision log, it keeps nothing else either.
func (c *cli) deskOptions(plan attendance, log *decisions.Writer) desk.Options {
	options := desk.Options{Silence: plan.config.Silence, Alert: plan.alert}
	if !c.readOnly {
		options.Rules = plan.config.Rules
	}
	if log != nil {
		options.LogPath, options.CheckLog = log.Path, log.Check
		options.MarksPath, options.Command = c.paths.Marks, plan.config.Notify.Command
		options.SaveRule = func(rule rules.Rule) error { return config.SaveDraft(c.paths.Drafts, rule, time.Now()) }
	}
	return options
}
