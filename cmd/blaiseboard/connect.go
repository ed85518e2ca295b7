package main

import (
	"os"
	"os/user"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/search"
	"blaiseboard/internal/setup/config"
	"blaiseboard/model"
)

// feedOptions applies the flags that select sessions and limit requests.
func (c *cli) feedOptions(sources []feed.Source) (feed.Options, error) {
	if c.rate < 0 {
		return feed.Options{}, misuse("--rate takes 0 or more")
	}
	for i := range sources {
		if c.rateGiven {
			sources[i].Rate = c.rate
		}
	}
	since, err := parseSince("--since", c.since)
	return feed.Options{Sources: sources, Since: since, Agent: c.agent, ReadOnly: c.readOnly, Record: c.record}, err
}

func parseSince(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	since, err := search.ParseSince(flag, text, time.Now())
	if err != nil {
		return since, usageError{err}
	}
	return since, nil
}

// connection is a board for one command, with what it was made from.
type connection struct {
	*feed.Board
	sources []feed.Source
	config  config.Config
}

// connect makes a board that has sent nothing yet, and logs its decisions.
func (c *cli) connect() (*connection, error) { return c.newConnection(false, nil) }

// connectToFleet is connect for a command that reads every session, and so uses the archive.
func (c *cli) connectToFleet() (*connection, error) { return c.newConnection(true, nil) }

// newConnection takes the feed's option Recheck, which may be nil.
func (c *cli) newConnection(archived bool, recheck func(*model.Row) bool) (*connection, error) {
	cfg, err := c.config()
	if err != nil {
		return nil, err
	}
	sources, err := c.sources(cfg, archived)
	if err != nil {
		return nil, err
	}
	options, err := c.feedOptions(sources)
	if err != nil {
		return nil, err
	}
	options.Warn, options.Recheck = warn, recheck
	if archived {
		options.Archive = c.archiveFor(cfg, c.notices.add)
	}
	options.OnCommand = asDecisions(func(d decisions.Decision) {
		if err := decisions.Append(c.paths.Decisions, d); err != nil {
			warn(logFailure + ": " + err.Error())
		}
	})
	board, err := feed.New(options)
	return &connection{board, sources, cfg}, err
}

const logFailure = "the decision log cannot be written"

// asDecisions turns each command that a board has carried out into a decision by this user, and passes it on.
func asDecisions(take func(decisions.Decision)) func(model.Command, *model.Row, error) {
	return func(cmd model.Command, before *model.Row, outcome error) {
		take(decisions.Of(cmd, before, outcome, userName(), time.Now()))
	}
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}
