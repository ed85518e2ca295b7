// Package mise is the plug blaise:mise, which installs a project's tools.
package mise

import (
	"context"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/yamlfile"
)

// trustScript names each config file of the project. With no path, mise would trust
// the next untrusted one that it finds, which may be a parent directory's.
const trustScript = `
for file in mise.toml mise.*.toml .mise.toml .mise.*.toml mise/config*.toml .mise/config*.toml \
	.config/mise.toml .config/mise.*.toml .config/mise/config*.toml .config/mise/conf.d/*.toml .tool-versions; do
	if [ -f "$file" ]; then mise trust "$PWD/$file"; fi
done`

// withinProject runs mise with its search for config files stopped at the project. An install
// trusts every file that it loads, and it would load those of the directories above.
const withinProject = `
here=$(pwd -P); parent=${here%/*}
[ "$here" = / ] || export MISE_CEILING_PATHS="${parent:-/}"
exec mise "$@"`

func miseCommand(args ...string) []string {
	return append([]string{"/bin/sh", "-c", withinProject, "sh"}, args...)
}

// Plug has no inputs: mise reads the project's own files.
type Plug struct{}

// Parse refuses any input.
func Parse(with *yaml.Node, what string) (Plug, error) {
	return Plug{}, yamlfile.Fields{}.Read(with, what)
}

// Run implements plug.Plug. It acts only at the start. mise's files can run
// commands, and by a resume the agent may have edited them.
func (Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	var effect plug.Effect
	if call.Hook != lifecycle.Start {
		return effect, plug.ErrNoHook
	}
	run := func(what string, args ...string) error {
		if err := call.Place.Run(ctx, plug.Command{Args: args, Stdout: call.Output, Stderr: call.Output}); err != nil {
			return fmt.Errorf("mise %s: %w", what, err)
		}
		return nil
	}
	// A fresh container or worktree is never trusted yet, and listing this plug is the operator's consent.
	if err := run("trust", "/bin/sh", "-ec", trustScript); err != nil {
		return effect, err
	}
	if err := run("install", miseCommand("install", "--yes")...); err != nil {
		return effect, err
	}
	answer, err := call.Place.Output(ctx, plug.Command{Args: miseCommand("env", "--json"), Stderr: call.Output})
	if err == nil {
		err = json.Unmarshal([]byte(answer), &effect.Env)
	}
	if err == nil {
		err = plug.CheckVariables(effect.Env)
	}
	if err != nil {
		return effect, fmt.Errorf("mise env --json: %w", err)
	}
	return effect, nil
}
