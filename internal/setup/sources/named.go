package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/setup/login"
	"blaiseboard/internal/sys/shell"
)

const (
	hostedURL = "https://api.anthropic.com"
	// hostedRate leaves half of an organisation's reads to its production traffic.
	hostedRate        = 600
	keyCommandTimeout = time.Minute
)

// named returns the sources of the config file and the environment.
func named(cfg config.Config, hasLocal bool) ([]Source, error) {
	var all []Source
	for _, s := range cfg.Sources {
		all = append(all, configured(s))
	}
	hosted, found, err := hostedSource(cfg, len(all) == 0 && !hasLocal)
	if found {
		all = append(all, withFreeName(hosted, all))
	}
	// No runner gets the custom headers, as they may hold a secret that is meant for the hosted service.
	var headersErr error
	for i := range all {
		if !all[i].Runner {
			all[i].Headers, headersErr = login.CustomHeaders()
		}
	}
	return all, errors.Join(err, headersErr)
}

// hostedSource looks for a credential in the order that the official SDK does. lastResort is set where there is no other source.
func hostedSource(cfg config.Config, lastResort bool) (source Source, found bool, err error) {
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

func configured(s config.Source) Source {
	source := Source{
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
