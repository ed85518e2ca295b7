// Package mise is the plug blaise:mise, which installs a project's tools.
package mise

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/yamlfile"
)

// withinProject stops mise's search for config files at the project. Even to trust one file, it would load those of the directories above.
const withinProject = `
here=$(pwd -P); parent=${here%/*}
[ "$here" = / ] || export MISE_CEILING_PATHS="${parent:-/}"
`

// trustScript names each config file of the project. With no path, mise would trust only the next untrusted one that it finds.
const trustScript = withinProject + `
for file in mise.toml mise.*.toml .mise.toml .mise.*.toml mise/config*.toml .mise/config*.toml \
	.config/mise.toml .config/mise.*.toml .config/mise/config*.toml .config/mise/conf.d/*.toml .tool-versions; do
	if [ -f "$file" ]; then mise trust "$PWD/$file"; fi
done`

func miseCommand(args ...string) []string {
	return append([]string{"/bin/sh", "-c", withinProject + `exec mise "$@"`, "sh"}, args...)
}

// Plug has no inputs: mise reads the project's own files.
type Plug struct{}

// Parse refuses any input.
func Parse(with *yaml.Node, what string) (Plug, error) {
	return Plug{}, yamlfile.Fields{}.Read(with, what)
}

// state is what the plug stores with a session.
type state struct {
	// Redacted names the variables that the mise files mark as secret.
	Redacted []string `json:"redacted,omitempty"`
}

// Run implements plug.Plug. It acts only at the start. mise's files can run
// commands, and by a resume the agent may have edited them.
func (Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	if call.Hook != lifecycle.Start {
		hideRedacted(call)
		return plug.Effect{}, plug.ErrNoHook
	}
	run := func(what string, args ...string) error {
		if err := call.HookPlace().Run(ctx, plug.Command{Args: args, Stdout: call.Output, Stderr: call.Output}); err != nil {
			return fmt.Errorf("mise %s: %w", what, err)
		}
		return nil
	}
	// A fresh container or worktree is never trusted yet, and listing this plug is the operator's consent.
	if err := run("trust", "/bin/sh", "-ec", trustScript); err != nil {
		return plug.Effect{}, err
	}
	if err := run("install", miseCommand("install", "--yes")...); err != nil {
		return plug.Effect{}, err
	}
	effect, err := readVariables(ctx, call)
	if err != nil {
		return plug.Effect{}, fmt.Errorf("mise env: %w", err)
	}
	call.Effect = effect
	hideRedacted(call)
	return effect, nil
}

// Inspect implements plug.Inspector, only to name the secrets to a runner that has not seen them.
func (Plug) Inspect(_ context.Context, call plug.Call) (plug.Finding, error) {
	hideRedacted(call)
	return plug.Finding{}, plug.ErrNoHook
}

func hideRedacted(call plug.Call) {
	var stored state
	_ = json.Unmarshal(call.Effect.State, &stored) // There is none where nothing is redacted.
	for _, name := range stored.Redacted {
		call.Hide(call.Effect.Env[name])
	}
}

// readVariables asks three times, since no one answer of mise says what is set, what is unset and what is secret.
func readVariables(ctx context.Context, call plug.Call) (effect plug.Effect, err error) {
	ask := func(args ...string) (string, error) {
		return call.HookPlace().Output(ctx, plug.Command{Args: miseCommand(append([]string{"env"}, args...)...), Stderr: call.Output})
	}
	askJSON := func(into *map[string]string, args ...string) error {
		answer, err := ask(append(args, "--json")...)
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(answer), into)
	}
	var redacted map[string]string
	if err := askJSON(&effect.Env); err != nil {
		return effect, err
	}
	if err := askJSON(&redacted, "--redacted"); err != nil {
		return effect, err
	}
	script, err := ask("--shell", "bash")
	if err != nil {
		return effect, err
	}
	effect.Unset = unsetBy(script)
	for _, name := range slices.Sorted(maps.Keys(effect.Env)) {
		if err := plug.CheckVariable(name, effect.Env[name]); err != nil {
			fmt.Fprintf(call.Output, "left a variable out: %v\n", err)
			delete(effect.Env, name)
		}
	}
	effect.State, err = json.Marshal(state{slices.Sorted(maps.Keys(redacted))})
	return effect, err
}

// unsetBy returns the variables that mise's script for a shell unsets. Those come first: a later line may be part of a value.
func unsetBy(script string) (names []string) {
	for line := range strings.Lines(script) {
		name, unsets := strings.CutPrefix(strings.TrimSpace(line), "unset ")
		if !unsets {
			break
		}
		if plug.CheckVariable(name, "") == nil {
			names = append(names, name)
		}
	}
	return names
}
