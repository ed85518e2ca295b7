package sources

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/setup/discovery"
	"blaiseboard/model"
)

// followEvery is how often a board or a watcher looks for runners that have started.
const followEvery = 2 * time.Second

func sameAddress(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }

func runnerAt(url string, local []discovery.Runner) Source {
	s := Source{Name: "runner", URL: url, Key: os.Getenv("BLAISE_TOKEN"), KeyName: "the key in BLAISE_TOKEN", Runner: true}
	for _, r := range local {
		if s.Key == "" && sameAddress(r.URL, url) {
			s.Name, s.Key, s.Project, s.Namesakes = r.Name, r.Token, r.Project, discovery.HasNamesakes(r)
		}
	}
	if s.Key == "" {
		s.KeyName = "a request with no key, as BLAISE_TOKEN is not set"
	}
	return s
}

func localRunner(r discovery.Runner) Source {
	s := Source{
		Name: r.Name, URL: r.URL, Key: r.Token, KeyName: "the token that the runner published", Runner: true,
		Project: r.Project, Namesakes: discovery.HasNamesakes(r), Local: !r.Shared, found: true,
	}
	return s.withStore(r.Store)
}

// covers reports whether a source that the user named is this runner, which then needs no second entry.
func (s Source) covers(r discovery.Runner) bool {
	return !s.found && (sameAddress(s.URL, r.URL) || !s.unasked && s.ID == model.RunnerID(r.Store))
}

func withLocal(all []Source, local []discovery.Runner) []Source {
	for _, r := range local {
		if !slices.ContainsFunc(all, func(s Source) bool { return s.covers(r) }) {
			all = append(all, withFreeName(localRunner(r), all))
		}
	}
	return all
}

func (c Choice) withStopped(all []Source) []Source {
	stopped, err := discovery.FindStopped()
	if err != nil {
		c.Warn("cannot look for runners that have stopped: " + err.Error())
	}
	for _, r := range stopped {
		if !slices.ContainsFunc(all, func(s Source) bool { return s.covers(r.Runner) }) {
			s := withFreeName(localRunner(r.Runner), all)
			s.Stopped, s.Local = &r, false
			all = append(all, s)
		}
	}
	return all
}

// Follow hands over each runner that starts, moves, or takes another's address, until ctx ends.
// One with a known name replaces that source. isDown reports whether the source with a name cannot be read.
func (c Choice) Follow(ctx context.Context, known []Source, isDown func(name string) bool, add func(Source)) {
	known = slices.Clone(known)
	for {
		select {
		case <-time.After(followEvery):
		case <-ctx.Done():
			return
		}
		local, _ := discovery.Find() // The start has warned of a failure.
		for i, s := range known {
			if s.Runner && !s.found && (s.unasked || isDown(s.Name)) {
				if known[i] = c.identified(ctx, s, local); known[i].ID != s.ID {
					add(known[i])
				}
			}
		}
		for _, r := range local {
			// The demo has no store, and is left out.
			if c.URL != "" || r.Store == "" || slices.ContainsFunc(known, func(s Source) bool { return s.covers(r) }) {
				continue
			}
			s := c.limited(localRunner(r))
			switch i := slices.IndexFunc(known, func(other Source) bool { return other.found && other.ID == s.ID }); {
			case i < 0 && c.wants(s.Name):
				known = append(known, withFreeName(s, known))
				add(known[len(known)-1])
			case i >= 0 && (known[i].Stopped != nil || (known[i].URL != s.URL || known[i].Key != s.Key) && isDown(known[i].Name)):
				s.Name = known[i].Name
				known[i] = s
				add(s)
			}
		}
	}
}
