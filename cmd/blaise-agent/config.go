package main

import (
	"cmp"

	"blaiseboard/internal/runner/config"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/docker"
	"blaiseboard/internal/setup/discovery"
)

// keyFiles are where the known agents save keys.
var keyFiles = []string{".codex/auth.json", ".codex/shell_snapshots", ".claude/.credentials.json", ".claude/shell-snapshots"}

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

// builder returns the function that makes the file's plugs, for the runner with this id.
func (f guardedFile) builder(host plug.Machine, runner string) func(plug.Spec) (plug.Plug, error) {
	return config.Builder(docker.Client{Host: host, Runner: runner, KeyFiles: keyFiles, Guard: f.guard})
}
