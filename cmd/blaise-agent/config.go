package main

import (
	"cmp"
	"context"
	"os"

	"blaiseboard/internal/runner/agent/quirks"
	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/docker"
	"blaiseboard/internal/runner/plug/host"
	"blaiseboard/internal/setup/discovery"
)

// guardedFile is a blaise.yml, with the guard that knows whether a container could have written it.
type guardedFile struct {
	config.File
	guard config.Guard
}

// loadConfig reads a blaise.yml. The guard's notes are kept in spareDir only where the user has no state directory.
func loadConfig(path, spareDir string) (file guardedFile, err error) {
	if file.File, err = config.Load(path); err != nil {
		return file, err
	}
	stateDir, _ := discovery.StateDir()
	file.guard, err = config.NewGuard(path, cmp.Or(stateDir, spareDir))
	return file, err
}

// trusted refuses a file that must not run before a person has confirmed it.
func (f guardedFile) trusted() error { return f.guard.Check(f.File) }

func (f guardedFile) confirm(ctx context.Context) error {
	client := docker.Client{Host: host.Machine{Env: os.Environ()}}
	return f.guard.Confirm(f.File, func(session string) bool { return client.MayRun(ctx, session) })
}

// builder returns the function that makes the file's plugs, for the runner with this id.
func (f guardedFile) builder(machine plug.Machine, runner string) func(plug.Spec) (plug.Plug, error) {
	return config.Builder(docker.Client{Host: machine, Runner: runner, KeyFiles: f.keyFiles, Guard: f.guard})
}

// keyFiles also covers the variables of single agents, which no plug sees.
func (f guardedFile) keyFiles(env map[string]string) []string {
	files := quirks.KeyFiles(env)
	for _, agent := range f.Agents {
		files = append(files, quirks.KeyFiles(agent.Env.Resolve(os.LookupEnv))...)
	}
	return files
}
