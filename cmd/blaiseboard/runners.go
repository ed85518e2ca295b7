package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/setup/discovery"
)

// runnersEvery is how often a board or a watcher looks for runners that have started.
const runnersEvery = 2 * time.Second

func localRunner(r discovery.Runner) feed.Source {
	return feed.Source{Name: r.Name, URL: r.URL, Key: r.Token, KeyName: "the token that the runner published", Runner: true}
}

// withFreeName numbers a source whose name another has.
func withFreeName(s feed.Source, others []feed.Source) feed.Source {
	for name, n := s.Name, 2; slices.ContainsFunc(others, func(other feed.Source) bool { return other.Name == s.Name }); n++ {
		s.Name = fmt.Sprintf("%s-%d", name, n)
	}
	return s
}

// withStopped adds the local runners that have stopped.
func withStopped(sources []feed.Source, cfg config.Config) []feed.Source {
	stopped, err := discovery.FindStopped()
	if err != nil {
		warn("cannot look for runners that have stopped: " + err.Error())
	}
	for _, r := range stopped {
		if slices.ContainsFunc(cfg.Sources, func(s config.Source) bool { return sameAddress(s.URL, r.URL) }) {
			continue // That source shows as down.
		}
		how := "was killed, or its machine went down"
		if !r.At.IsZero() {
			how = "stopped with work open, at " + r.At.Local().Format(time.DateTime)
		}
		source := localRunner(r.Runner)
		source.Stopped = &feed.Stopped{Why: fmt.Sprintf("the runner %s. Start it again, or delete %s to forget it", how, r.File), At: r.At, Rows: r.Rows}
		sources = append(sources, withFreeName(source, sources))
	}
	return sources
}

// followRunners adds each local runner that starts to a board and its desk, until ctx ends. The demo is left out.
func (c *cli) followRunners(ctx context.Context, known []feed.Source, board *feed.Board, attendant *desk.Desk) {
	known = slices.Clone(known)
	for ctx.Err() == nil {
		select {
		case <-time.After(runnersEvery):
		case <-ctx.Done():
			return
		}
		local, _ := discovery.Find() // The start has warned of a failure.
		for _, r := range local {
			watched := func(s feed.Source) bool {
				return s.Stopped == nil && sameAddress(s.URL, r.URL) && (s.Key == r.Token || s.KeyName != localRunner(r).KeyName)
			}
			if unwanted := c.source != "" && !strings.EqualFold(c.source, r.Name); unwanted || r.Store == "" || slices.ContainsFunc(known, watched) {
				continue
			}
			known = slices.DeleteFunc(known, func(s feed.Source) bool { return s.Stopped != nil && s.Name == r.Name })
			source := withFreeName(localRunner(r), known)
			if c.rateGiven {
				source.Rate = c.rate
			}
			known = append(known, source)
			attendant.AddSource(deskSources([]feed.Source{source})[0])
			attendant.Complain("a runner that has started cannot be watched", board.Add(source))
		}
	}
}
