package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/setup/discovery"
	"blaiseboard/internal/sys/shell"
	"blaiseboard/model"
)

const (
	hostedURL = "https://api.anthropic.com"
	// hostedRate leaves half of an organisation's reads to its production traffic.
	hostedRate        = 600
	keyCommandTimeout = time.Minute
)

var errNoSource = errors.New(`there is no source to watch. Any of these gives one:
  blaiseboard demo            scripted sessions, with no set-up
  export ANTHROPIC_API_KEY=…  the hosted service
  blaise-agent listen         your own runner, which the board then finds
  blaiseboard --url URL       a runner elsewhere, with BLAISE_TOKEN as its key`)

// sources works out which sources to use, from the flags, the config file and the environment.
func (c *cli) sources(cfg config.Config) ([]feed.Source, error) {
	local, err := discovery.Find()
	if err != nil {
		warn("cannot look for local runners: " + err.Error())
	}
	sources := defaultSources(cfg, local)
	if c.url != "" {
		sources = []feed.Source{runnerAt(c.url, local)}
	}
	if c.source != "" && len(sources) > 0 {
		i := slices.IndexFunc(sources, func(s feed.Source) bool { return strings.EqualFold(s.Name, c.source) })
		if i < 0 {
			return nil, misuse("no source is named %q: there is %s", c.source, sourceNames(sources))
		}
		sources = sources[i : i+1]
	}
	if len(sources) == 0 {
		return nil, errNoSource
	}
	return sources, nil
}

func sourceNames(sources []feed.Source) string {
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.Name
	}
	return strings.Join(names, ", ")
}

func sameAddress(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }

func runnerAt(url string, local []discovery.Runner) feed.Source {
	s := feed.Source{Name: "runner", URL: url, Key: os.Getenv("BLAISE_TOKEN"), KeyName: "the key in BLAISE_TOKEN", Runner: true}
	for _, r := range local {
		if s.Key == "" && sameAddress(r.URL, url) {
			s.Name, s.Key = r.Name, r.Token
		}
	}
	if s.Key == "" {
		s.KeyName = "a request with no key, as BLAISE_TOKEN is not set"
	}
	return s
}

func defaultSources(cfg config.Config, local []discovery.Runner) []feed.Source {
	var sources []feed.Source
	add := func(s feed.Source) {
		for name, n := s.Name, 2; slices.ContainsFunc(sources, func(other feed.Source) bool { return other.Name == s.Name }); n++ {
			s.Name = fmt.Sprintf("%s-%d", name, n)
		}
		sources = append(sources, s)
	}
	for _, s := range cfg.Sources {
		add(configured(s))
	}
	for _, variable := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		if os.Getenv(variable) == "" {
			continue
		}
		if !slices.ContainsFunc(cfg.Sources, func(s config.Source) bool { return s.KeyEnv == variable }) {
			add(configured(config.Source{
				Name: "hosted", KeyEnv: variable, Workspace: os.Getenv("ANTHROPIC_WORKSPACE_ID"), OAuth: variable == "ANTHROPIC_AUTH_TOKEN",
			}))
		}
		break
	}
	for _, r := range local {
		if !slices.ContainsFunc(sources, func(s feed.Source) bool { return sameAddress(s.URL, r.URL) }) {
			add(feed.Source{Name: r.Name, URL: r.URL, Key: r.Token, KeyName: "the token that the runner published", Runner: true})
		}
	}
	return sources
}

func configured(s config.Source) feed.Source {
	source := feed.Source{
		Name: s.Name, URL: cmp.Or(s.URL, os.Getenv("ANTHROPIC_BASE_URL"), hostedURL), Runner: s.Runner,
		Workspace: s.Workspace, OAuth: s.OAuth, Key: os.Getenv(s.KeyEnv), KeyName: "the key in " + s.KeyEnv,
	}
	if s.Rate != nil {
		source.Rate = *s.Rate
	} else if !s.Runner {
		source.Rate = hostedRate
	}
	switch {
	case s.KeyCommand != "":
		source.KeyName, source.FetchKey = "the key from key_command", func(ctx context.Context) (string, error) {
			return runKeyCommand(ctx, s.KeyCommand)
		}
	case source.Key == "":
		source.FetchKey = func(context.Context) (string, error) { return "", fmt.Errorf("%s is not set", s.KeyEnv) }
	}
	return source
}

// runKeyCommand takes the first line, as password managers print notes after it.
func runKeyCommand(ctx context.Context, line string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, keyCommandTimeout)
	defer cancel()
	out, err := shell.Output(ctx, line, nil)
	key, _, _ := strings.Cut(strings.TrimSpace(out), "\n")
	if err == nil && key == "" {
		err = errors.New("it printed nothing")
	}
	if err != nil {
		return "", fmt.Errorf("key_command failed: %w", err)
	}
	return key, nil
}

// feedOptions applies the flags that narrow and limit.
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
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		if n, err := strconv.Atoi(days); err == nil && n > 0 {
			return time.Now().AddDate(0, 0, -n), nil
		}
	}
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return time.Now().Add(-d), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, misuse("%s takes a duration such as 24h or 7d, or a date such as 2026-12-01, not %q", flag, text)
}

// connection is a board for one command, with what it was made from.
type connection struct {
	*feed.Board
	sources []feed.Source
	config  config.Config
}

// connect makes a board that has sent nothing yet, and logs its decisions.
func (c *cli) connect() (*connection, error) {
	cfg, err := c.config()
	if err != nil {
		return nil, err
	}
	sources, err := c.sources(cfg)
	if err != nil {
		return nil, err
	}
	options, err := c.feedOptions(sources)
	if err != nil {
		return nil, err
	}
	options.Warn = warn
	options.OnCommand = asDecisions(func(d decisions.Decision) {
		if err := decisions.Append(c.paths.Decisions, d); err != nil {
			warn(logFailure + ": " + err.Error())
		}
	})
	board, err := feed.New(options)
	return &connection{board, sources, cfg}, err
}

const logFailure = "the decision log cannot be written"

// asDecisions hands on each command that a board has carried out as a decision of this user.
func asDecisions(take func(decisions.Decision)) func(model.Command, *model.Row, error) {
	return func(cmd model.Command, before *model.Row, outcome error) {
		who := os.Getenv("USER")
		if current, err := user.Current(); err == nil {
			who = current.Username
		}
		take(decisions.Of(cmd, before, outcome, who, time.Now()))
	}
}
