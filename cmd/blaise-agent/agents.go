package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/acpclient"
	"blaiseboard/internal/runner/agent/scripted"
	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/plug"
)

// launchers are programs that start an agent, and so do not name it.
var launchers = []string{"env", "exec", "npx", "bunx", "uvx", "node", "python", "python3"}

// agentKind returns the agent that a shell command starts, or the scripted one for no command.
func agentKind(command string) agent.Kind {
	if command == "" {
		return agent.Kind{Profile: scripted.Profile, Launch: acpclient.Launcher{Command: scriptedAgent}.Launch}
	}
	launcher := acpclient.Launcher{Command: func(context.Context, plug.Place) ([]string, error) {
		return []string{"/bin/sh", "-c", command}, nil
	}}
	profile := agent.Profile{ID: "agent_acp", Name: agentName(command), Description: "An agent that speaks ACP."}
	return agent.Kind{Profile: profile, Launch: launcher.Launch}
}

func agentName(command string) string {
	for _, word := range strings.Fields(command) {
		name := path.Base(strings.Trim(word, `"';`))
		if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !slices.Contains(launchers, name) {
			return name
		}
	}
	return "agent"
}

func scriptedAgent(ctx context.Context, place plug.Place) ([]string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = place.Machine.Import(ctx, self)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot bring the scripted agent in, so name another with --agent: %w", err)
	}
	return []string{self, scriptedCommand}, nil
}

// hostEnvironment is the runner's own, less whatever would let an agent act as the runner.
func hostEnvironment(token string, sharedStore bool) []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return name == config.TokenVariable || name == config.StoreVariable || sharedStore && name == "PGPASSWORD" || holdsToken(value, token)
	})
}

// holdsToken looks for a very short token only as a whole value, or it would be found in PATH.
func holdsToken(value, token string) bool {
	const distinctive = 16
	return token != "" && (value == token || len(token) >= distinctive && strings.Contains(value, token))
}
