package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/setup/discovery"
	"blaiseboard/internal/setup/login"
	"blaiseboard/internal/sys/shell"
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
  ant auth login              the same, with your own account
  blaise-agent listen         your own runner, which the board then finds
  blaiseboard --url URL       a runner elsewhere, with BLAISE_TOKEN as its key`)

// sources works out which sources to use, from the flags, the config file and the environment.
// With whole, which is for a command that shows every session, the local runners that have stopped are among them.
func (c *cli) sources(cfg config.Config, whole bool) ([]feed.Source, error) {
	local, err := discovery.Find()
	if err != nil {
		warn("cannot look for local runners: " + err.Error())
	}
	sources := []feed.Source{runnerAt(c.url, local)}
	if c.url == "" {
		if sources, err = defaultSources(cfg, local); err != nil {
			return nil, err
		}
		if whole {
			sources = withStopped(sources, cfg)
		}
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

func defaultSources(cfg config.Config, local []discovery.Runner) ([]feed.Source, error) {
	var sources []feed.Source
	add := func(s feed.Source) { sources = append(sources, withFreeName(s, sources)) }
	for _, s := range cfg.Sources {
		add(configured(s))
	}
	hosted, found, err := hostedSource(cfg, len(sources)+len(local) == 0)
	if found {
		add(hosted)
	}
	for _, r := range local {
		if !slices.ContainsFunc(sources, func(s feed.Source) bool { return sameAddress(s.URL, r.URL) }) {
			add(localRunner(r))
		}
	}
	return sources, errors.Join(err, addCustomHeaders(sources))
}

// addCustomHeaders adds the headers to every source except runners, as they may hold a secret that is meant for the
// hosted service.
func addCustomHeaders(sources []feed.Source) error {
	for i := range sources {
		if sources[i].Runner {
			continue
		}
		var err error
		if sources[i].Headers, err = login.CustomHeaders(); err != nil {
			return err
		}
	}
	return nil
}

// hostedSource looks for a credential in the order that the official SDK does. lastResort is set where there is no other source.
func hostedSource(cfg config.Config, lastResort bool) (source feed.Source, found bool, err error) {
	workspace := os.Getenv("ANTHROPIC_WORKSPACE_ID")
	for _, variable := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"} {
		if os.Getenv(variable) != "" {
			inConfig := slices.ContainsFunc(cfg.Sources, func(s config.Source) bool { return s.KeyEnv == variable })
			entry := config.Source{Name: "hosted", KeyEnv: variable, Workspace: workspace, OAuth: variable == "ANTHROPIC_AUTH_TOKEN"}
			return configured(entry), !inConfig, nil
		}
	}
	// Someone who has set up the hosted service in the config file does not want it twice.
	if slices.ContainsFunc(cfg.Sources, func(s config.Source) bool { return !s.Runner }) {
		return source, false, nil
	}
	profile, err := login.Find()
	source = configured(config.Source{
		Name: "hosted", URL: cmp.Or(os.Getenv("ANTHROPIC_BASE_URL"), profile.URL), Workspace: cmp.Or(profile.Workspace, workspace), OAuth: true,
	})
	source.KeyName = "the token of the profile " + profile.Name + " (try 'ant auth login')"
	source.FetchKey = func(ctx context.Context) (string, error) {
		return runKeyCommand(ctx, login.TokenCommand, "'"+login.TokenCommand+"'")
	}
	if login.UsesWorkloadIdentity() {
		// The refusal is the source's, so that it does not hide the others.
		source.FetchKey = func(context.Context) (string, error) { return "", login.ErrWorkloadIdentity }
		return source, profile.Found || lastResort, nil
	}
	if !profile.Found && lastResort && err == nil {
		// ant may keep its profiles where we do not look, so it is asked before we give up.
		source.Key, _ = source.FetchKey(context.Background())
	}
	return source, profile.Found || source.Key != "", err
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
			return runKeyCommand(ctx, s.KeyCommand, "key_command")
		}
	case source.Key == "":
		source.FetchKey = func(context.Context) (string, error) { return "", fmt.Errorf("%s is not set", s.KeyEnv) }
	}
	return source
}

// runKeyCommand takes the first line, as password managers print notes after it.
func runKeyCommand(ctx context.Context, line, name string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, keyCommandTimeout)
	defer cancel()
	out, err := shell.Output(ctx, line, nil)
	key, _, _ := strings.Cut(strings.TrimSpace(out), "\n")
	if err == nil && key == "" {
		err = errors.New("it printed nothing")
	}
	if err != nil {
		return "", fmt.Errorf("%s failed: %w", name, err)
	}
	return key, nil
}
