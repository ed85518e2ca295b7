package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/setup/discovery"
	"blaiseboard/internal/sys/heap"
)

// attendance says which sources a long-running command follows, and how it reports to the user.
type attendance struct {
	config  config.Config
	sources []feed.Source
	// keep is unset for the demo, which writes nothing but a recording that was asked for.
	keep bool
	// alert, if set, tells the person at the terminal that something needs them.
	alert func(text string) error
	// tell shows a message that is not an error, such as that the archive has been made.
	tell func(text string)
	// journal, if set, is told what the desk does, for a command with no screen.
	journal *journal
}

// foreground is what a command does while its board and desk run. They stop when it returns.
type foreground func(ctx context.Context, board *feed.Board, attendant *desk.Desk) error

// attend is the set-up that the board and watch share: it follows the sources, and runs the desk on them.
func (c *cli) attend(ctx context.Context, plan attendance, work foreground) error {
	heap.Tighten()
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
	if plan.keep {
		options.Archive = c.archiveFor(plan.config, plan.tell)
	}
	options.OnCommand = asDecisions(func(d decisions.Decision) {
		attendant.Decided(d)
		if plan.journal != nil {
			plan.journal.decided(d)
		}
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
	var following sync.WaitGroup
	if plan.keep && c.url == "" {
		following.Go(func() { c.followRunners(ctx, plan.sources, board, attendant) })
	}
	err = work(ctx, board, attendant)
	cancel()
	following.Wait()
	return errors.Join(err, <-attended, board.Close())
}

// deskOptions sets up a desk. Without a decision log, the desk saves nothing to disk.
func (c *cli) deskOptions(plan attendance, log *decisions.Writer) desk.Options {
	options := desk.Options{Silence: plan.config.Silence, Alert: plan.alert, User: userName(), Masking: c.redaction(plan.config)}
	options.LocalSources = localRunners(plan.sources)
	if j := plan.journal; j != nil {
		options.OnDuty, options.OnNotice, options.OnProblem = j.duty, j.notice, j.warn
	}
	if !c.readOnly {
		options.Rules = plan.config.Rules
	}
	if log != nil && !c.readOnly {
		options.Rules, options.DraftsPath, options.LoadRules = c.writtenRules, c.draftsPath(), loadDrafts
	}
	if log != nil {
		options.Sources, options.Part = deskSources(plan.sources), c.limitingFlags()
		options.LogPath, options.CheckLog = log.Path, log.Check
		options.MarksPath, options.Command = c.paths.Marks, plan.config.Notify.Command
		options.SaveRule = func(rule rules.Rule) error { return config.SaveDraft(c.paths.Drafts, rule, time.Now()) }
	}
	return options
}

// localRunners names the sources whose sessions all run on this machine. An address on loopback does not show that, as it may be a tunnel.
func localRunners(sources []feed.Source) (names []string) {
	local, _ := discovery.Find() // Finding the sources has warned of any failure.
	for _, s := range sources {
		if slices.ContainsFunc(local, func(r discovery.Runner) bool { return !r.Shared && sameAddress(r.URL, s.URL) }) {
			names = append(names, s.Name)
		}
	}
	return names
}

// draftsPath is absolute, as other processes are told of it.
func (c *cli) draftsPath() string {
	if absolute, err := filepath.Abs(c.paths.Drafts); err == nil && c.paths.Drafts != "" {
		return absolute
	}
	return c.paths.Drafts
}

// limitingFlags names the flags that stop this process from acting on all of a source's sessions, or is "" if none does.
func (c *cli) limitingFlags() string {
	if !c.readOnly && c.since == "" && c.agent == "" {
		return ""
	}
	return fmt.Sprintf("read-only=%t since=%q agent=%q", c.readOnly, c.since, c.agent)
}

// deskSources gives each source an identity that other processes can match. The hosted service has one URL for
// everyone, so its identity also has the workspace, or else the key, or the source's name if the key can change.
func deskSources(sources []feed.Source) []desk.Source {
	var all []desk.Source
	for _, s := range sources {
		source := desk.Source{Name: s.Name, URL: s.URL}
		switch {
		case s.Runner:
		case s.Workspace != "":
			source.Account = s.Workspace
		case s.OAuth || s.FetchKey != nil:
			source.Account = s.Name
		default:
			source.Account = s.Key
		}
		all = append(all, source)
	}
	return all
}
