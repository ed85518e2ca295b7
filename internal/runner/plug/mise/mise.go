// Package mise is the plug blaise:mise, which installs a project's tools.
package mise

import (
	"context"
	"encoding/json"
	"fmt"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
)

// Plug has no inputs: mise reads the project's own files.
type Plug struct{}

// Run implements plug.Plug. It acts only at the start. mise's files can run
// commands, and by a resume the agent may have edited them.
func (Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	var effect plug.Effect
	if call.Hook != lifecycle.Start {
		return effect, plug.ErrNoHook
	}
	// A fresh container or worktree is never trusted yet, and listing this plug is the operator's consent.
	for _, args := range [][]string{{"mise", "trust"}, {"mise", "install", "--yes"}} {
		if err := call.Place.Run(ctx, plug.Command{Args: args, Stdout: call.Output, Stderr: call.Output}); err != nil {
			return effect, fmt.Errorf("mise %s: %w", args[1], err)
		}
	}
	answer, err := call.Place.Output(ctx, plug.Command{Args: []string{"mise", "env", "--json"}, Stderr: call.Output})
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
