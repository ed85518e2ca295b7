// Package shell is the plug blaise:shell, which runs a script for each hook.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/yamlfile"
)

// Plug holds the scripts by hook.
type Plug map[lifecycle.Hook]string

// Parse reads the plug's inputs.
func Parse(with *yaml.Node, what string) (Plug, error) {
	p, fields := Plug{}, yamlfile.Fields{}
	for _, hook := range []lifecycle.Hook{lifecycle.Start, lifecycle.Resume, lifecycle.Pause, lifecycle.Teardown} {
		fields[string(hook)] = yamlfile.Optional(func(node *yaml.Node, key string) (err error) {
			p[hook], err = yamlfile.Text(node, key)
			return err
		})
	}
	return p, fields.Read(with, what)
}

// Run implements plug.Plug. A script stops at its first command that fails.
func (p Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	if p[call.Hook] == "" {
		return plug.Effect{}, plug.ErrNoHook
	}
	command := plug.Command{Args: []string{"/bin/sh", "-ec", p[call.Hook]}, Stdout: call.Output, Stderr: call.Output}
	err := call.HookPlace().Run(ctx, command)
	if call.Hook == lifecycle.Teardown && errors.Is(err, plug.ErrNoDirectory) {
		err = runInEmptyDirectory(ctx, call.HookPlace(), command)
	}
	return plug.Effect{}, err
}

// runInEmptyDirectory lets a teardown release what it holds elsewhere. In the project, its rm would hit the user's own files.
func runInEmptyDirectory(ctx context.Context, place plug.Place, command plug.Command) (err error) {
	_, _ = fmt.Fprintf(command.Stdout, "%s is gone, so this runs in an empty directory.\n", place.Dir)
	if place.Dir, err = os.MkdirTemp("", "blaise-teardown-"); err != nil {
		return err
	}
	return errors.Join(place.Run(ctx, command), os.RemoveAll(place.Dir))
}
