package plug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"blaiseboard/internal/protocol/wire"

	"blaiseboard/internal/runner/lifecycle"
)

// Place is where a command runs, and with what.
type Place struct {
	Machine Machine
	Dir     string
	// Env is added to whatever the machine itself provides.
	Env map[string]string
	// Unset names variables to take away from what the machine provides.
	Unset []string
	// Wrap goes in front of every command.
	Wrap []string
	// Mounts are what the plugs so far have handed on to a later container.
	Mounts []Mount
	// Own is what no agent is given, on the runner's machine.
	Own OwnFiles
	// Hook is the hook that runs here. It is empty in the agent's place.
	Hook lifecycle.Hook
}

// OwnFiles are the product's own: where it keeps settings, rules, tokens and state, and the runner's blaise.yml.
type OwnFiles struct {
	Private []string
	Config  string
}

// Machine starts processes: the host, or a container.
type Machine interface {
	// Start runs a command in a process group of its own.
	Start(ctx context.Context, command Command) (Process, error)
	// Reap kills whatever is left of the command that had this mark.
	Reap(ctx context.Context, mark string) error
	// Import makes an executable of the host available, and returns its path there.
	Import(ctx context.Context, path string) (string, error)
}

// ErrNoDirectory is how the host refuses a command whose directory is gone.
var ErrNoDirectory = errors.New("the working directory is not there")

// Sleeper is a machine that is stopped while its environment is paused.
type Sleeper interface {
	// Wake makes it run, with no hook.
	Wake(ctx context.Context) error
}

// MarkVariable holds a command's mark. Its children inherit it, and so can be found.
const MarkVariable = wire.ProcessVariable

// Command is a process to start. Nil streams are connected to nothing.
type Command struct {
	Args []string
	Dir  string
	Env  map[string]string
	// Mark is unique to this start, and made of letters, digits and underscores.
	Mark string
	// Hook is set for a hook's command, and not for the agent's or one made on its behalf.
	Hook           bool
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Process is a started command. Call either Kill or Leave to be done with it.
type Process interface {
	// Done is closed once the command has exited and its output has been written.
	Done() <-chan struct{}
	// Err says how it exited.
	Err() error
	// Kill ends the command and everything that it started.
	Kill()
	// Leave lets what the command left in the background live on.
	Leave()
}

// With returns the place with more variables.
func (p Place) With(env map[string]string) Place {
	merged := make(map[string]string, len(p.Env)+len(env))
	maps.Copy(merged, p.Env)
	maps.Copy(merged, env)
	p.Env = merged
	p.Unset = slices.DeleteFunc(slices.Clone(p.Unset), func(name string) bool {
		_, set := env[name]
		return set
	})
	return p
}

// Behind returns the place for whatever follows a plug.
func (p Place) Behind(step Plug, session string, effect Effect) Place {
	if mover, ok := step.(Mover); ok {
		p.Machine, p.Wrap, p.Dir = mover.Machine(session, effect), nil, ""
		p.Mounts = nil
	}
	p.Mounts = slices.Concat(p.Mounts, effect.Mounts)
	p.Dir, p.Wrap = cmp.Or(effect.Dir, p.Dir), slices.Concat(p.Wrap, effect.Wrap)
	p.Unset, p.Env = slices.Concat(p.Unset, effect.Unset), maps.Clone(p.Env)
	for _, name := range effect.Unset {
		delete(p.Env, name)
	}
	return p.With(effect.Env)
}

// Start starts a command here.
func (p Place) Start(ctx context.Context, command Command) (Process, error) {
	command.Args, command.Dir, command.Env = slices.Concat(p.Wrap, command.Args), p.Dir, p.Env
	command.Hook = p.Hook != ""
	if len(p.Unset) > 0 {
		command.Args = slices.Concat([]string{"/bin/sh", "-c", `unset $0; exec "$@"`, strings.Join(p.Unset, " ")}, command.Args)
	}
	if err := CheckVariables(p.Env); err != nil {
		return nil, err
	}
	if err := p.wakeForTeardown(ctx); err != nil {
		return nil, err
	}
	return p.Machine.Start(ctx, command)
}

// Import makes an executable of the host available here, and returns its path.
func (p Place) Import(ctx context.Context, path string) (string, error) {
	if err := p.wakeForTeardown(ctx); err != nil {
		return "", err
	}
	return p.Machine.Import(ctx, path)
}

// wakeForTeardown lets a teardown run on its machine, although every plug has paused by then.
// Nothing else wakes a machine in passing: that would skip the resume hooks.
func (p Place) wakeForTeardown(ctx context.Context) error {
	if sleeper, sleeps := p.Machine.(Sleeper); sleeps && p.Hook == lifecycle.Teardown {
		return sleeper.Wake(ctx)
	}
	return nil
}

// CheckVariables refuses the first variable that CheckVariable does.
func CheckVariables(env map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if err := CheckVariable(name, env[name]); err != nil {
			return err
		}
	}
	return nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// CheckVariable refuses a variable that could not be passed on unchanged.
func CheckVariable(name, value string) error {
	switch {
	case !variableName.MatchString(name):
		return fmt.Errorf("%q is not a variable name: use letters, digits and underscores, and no digit first", name)
	case strings.HasPrefix(name, "BLAISE_ENV_") || name == MarkVariable:
		return fmt.Errorf("the variable name %s is reserved for the runner", name)
	case strings.ContainsRune(value, 0):
		return fmt.Errorf("the value of %s holds a NUL byte", name)
	}
	return nil
}
