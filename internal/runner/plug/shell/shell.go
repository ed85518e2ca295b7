// Package shell is the plug blaise:shell, which runs a script for each hook.
package shell

import (
	"context"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
)

// Plug holds the scripts by hook.
type Plug map[lifecycle.Hook]string

// Run implements plug.Plug. A script stops at its first command that fails.
func (p Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	if p[call.Hook] == "" {
		return plug.Effect{}, plug.ErrNoHook
	}
	command := plug.Command{Args: []string{"/bin/sh", "-ec", p[call.Hook]}, Stdout: call.Output, Stderr: call.Output}
	return plug.Effect{}, call.HookPlace().Run(ctx, command)
}
