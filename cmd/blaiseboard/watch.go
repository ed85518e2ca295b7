package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

func (c *cli) watchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "watch", Short: "Run the rules and the notifications with no screen", Args: takes(0, 0),
		Long: `Follow your sources until interrupted, answer calls by your rules, and run your
notify command for what needs a person. It keeps the archive up to date, and prints
a line for each thing that it does.

If several boards and watchers run on this machine, only one acts on each source.
When it exits, another takes over within seconds. The first time that it runs on
a source, it does not notify you of what happened earlier.`,
		RunE: func(*cobra.Command, []string) error { return c.watch() },
	}
}

func (c *cli) watch() error {
	ctx, stop := untilStopped()
	defer stop()
	cfg, err := c.config()
	if err != nil {
		return err
	}
	sources, err := c.sources(cfg)
	if err != nil {
		return err
	}
	if cfg.Notify.Command == "" {
		warn("notifications are only printed here: to send them elsewhere, set notify.command in " + c.paths.Config)
	}
	plan := attendance{config: cfg, sources: sources, keep: true, tell: warn, journal: &journal{links: map[string]string{}}}
	return c.attend(ctx, plan, func(ctx context.Context, board *feed.Board, _ *desk.Desk) error {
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

// journal prints what a watcher does, a line for each thing.
type journal struct {
	// links holds the last message printed about each source's link, and problem the last about the board itself. Only
	// health uses them.
	links   map[string]string
	problem string
}

// line takes text that may come from a session.
func (*journal) line(source, format string, args ...any) {
	text := safetext.Cut(source+": "+fmt.Sprintf(format, args...), 500)
	fmt.Fprintln(os.Stdout, time.Now().Format(time.DateTime), text)
}

func (j *journal) duty(source string, acts bool) {
	if acts {
		j.line(source, "acting: the rules and the notifications run here")
	} else {
		j.line(source, "standing by: another board or watcher acts")
	}
}

func (j *journal) notice(item inbox.Item) {
	j.line(item.Row.Source, "needs you (%s): %s: %s", item.Kind, cmp.Or(item.Row.ID, item.Row.Title), item.Text)
}

func (j *journal) decided(d decisions.Decision) {
	j.line(d.Source, "rule %q: %s %s call %s in %s: %s", d.Rule, d.Action, d.Tool, d.Call, d.Session, cmp.Or(d.Error, string(d.Outcome)))
}

// health prints a line for each source that has gone down or come up.
func (j *journal) health(update model.Update) {
	for _, h := range update.Sources {
		link := "connected"
		if h.Problem != "" {
			link = "down: " + h.Problem
		} else if !h.Listed {
			continue
		}
		if link != j.links[h.Name] {
			j.links[h.Name] = link
			j.line(h.Name, "%s", link)
		}
	}
	if update.Problem != "" && update.Problem != j.problem {
		warn(update.Problem)
	}
	j.problem = update.Problem
}
