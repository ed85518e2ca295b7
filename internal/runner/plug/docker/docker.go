// Package docker is the plug blaise:docker, which gives each session a container.
package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
)

const (
	defaultWorkdir = "/workspace"
	idleScript     = "while :; do sleep 3600; done"
	// probeScript prints the working directory, or says what the image lacks.
	probeScript = `for tool in setsid sleep tr grep; do command -v "$tool" >/dev/null || { echo "it has no $tool" >&2; exit 1; }; done; pwd`
)

// Plug is blaise:docker with its inputs.
type Plug struct {
	Inputs
	Client Client
}

// New returns the plug.
func New(inputs Inputs, client Client) plug.Plug { return Plug{inputs, client} }

// Machine implements plug.Mover.
func (p Plug) Machine(session string, effect plug.Effect) plug.Machine {
	return p.container(session, effect)
}

func (p Plug) container(session string, effect plug.Effect) *container {
	c := &container{client: p.Client, session: session}
	_ = json.Unmarshal(effect.State, &c.layout) // Before the start there is no state.
	return c
}

// Run implements plug.Plug.
func (p Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	c, effect := p.container(call.Session, call.Effect), call.Effect
	switch call.Hook {
	case lifecycle.Start:
		return p.start(ctx, c, call)
	case lifecycle.Resume:
		effect.Detail = "container " + containerOf(c.session)
		return effect, c.wake(ctx)
	case lifecycle.Pause:
		snapshot, err := c.pause(ctx, call.MayResume && p.Pause == PauseCommit)
		if snapshot {
			effect.Detail = "snapshot " + snapshotOf(c.session)
		}
		return effect, err
	}
	return plug.Effect{}, cmp.Or(p.Client.removeContainer(ctx, c.session), p.Client.removeSnapshot(ctx, c.session))
}

func (p Plug) start(ctx context.Context, c *container, call plug.Call) (plug.Effect, error) {
	// An earlier try may have left one, if the daemon went away before it could be removed.
	if err := p.Client.removeContainer(ctx, c.session); err != nil {
		return plug.Effect{}, err
	}
	if p.Client.do(ctx, "image", "inspect", "--format", "{{.Id}}", "--", p.Image) != nil {
		fmt.Fprintln(call.Output, "pulling", p.Image)
		if err := p.Client.do(ctx, "pull", "--quiet", "--", p.Image); err != nil {
			return plug.Effect{}, fmt.Errorf("the image %s is missing and could not be pulled: %w", p.Image, err)
		}
	}
	c.layout = p.layoutIn(call.Place)
	dir, err := c.createAndProbe(ctx, p.Image)
	if err != nil {
		ctx, cancel := uninterruptible(ctx)
		defer cancel()
		return plug.Effect{}, errors.Join(err, p.Client.removeContainer(ctx, c.session))
	}
	state, err := json.Marshal(c.layout)
	return plug.Effect{Dir: dir, Detail: "container " + containerOf(c.session), State: state}, err
}

// createAndProbe makes and starts the container, and returns its working directory.
func (c *container) createAndProbe(ctx context.Context, image string) (string, error) {
	if err := c.create(ctx, image); err != nil {
		return "", err
	}
	if err := c.client.do(ctx, "start", containerOf(c.session)); err != nil {
		return "", err
	}
	dir, err := c.client.run(ctx, "exec", containerOf(c.session), "/bin/sh", "-c", probeScript)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("the image %s cannot run commands, which takes /bin/sh and the tools of busybox: %w", image, err)
	}
	return dir, err
}

func (c *container) create(ctx context.Context, image string) error {
	args := []string{
		"create", "--init", "--pull", "never", "--name", containerOf(c.session), "--entrypoint", "/bin/sh",
		"--label", runnerLabel + "=" + c.client.Runner, "--label", sessionLabel + "=" + c.session,
	}
	if c.layout.Workdir != "" {
		args = append(args, "--workdir", c.layout.Workdir)
	}
	if c.layout.Volume != "" {
		args = append(args, "--mount", mountArgument(plug.Mount{Source: c.layout.Volume, Target: c.layout.Workdir}))
	}
	for _, mount := range c.layout.Mounts {
		args = append(args, "--mount", mountArgument(mount))
	}
	ctx, cancel := uninterruptible(ctx)
	defer cancel()
	return c.client.do(ctx, append(args, "--", image, "-c", idleScript)...)
}

// wake makes the container run. One that exists is newer than any snapshot, and so comes first.
func (c *container) wake(ctx context.Context) error {
	state, err := c.client.state(ctx, c.session)
	if err != nil || state == "running" {
		return err
	}
	if state == "" {
		exists, err := c.client.hasSnapshot(ctx, c.session)
		if err == nil && !exists {
			err = fmt.Errorf("the container %s is gone, and there is no snapshot of it", containerOf(c.session))
		}
		if err == nil {
			err = c.create(ctx, snapshotOf(c.session))
		}
		if err != nil {
			return err
		}
	}
	ctx, cancel := uninterruptible(ctx)
	defer cancel()
	return c.client.do(ctx, "start", containerOf(c.session))
}

// pause reports whether a snapshot is all that is left.
func (c *container) pause(ctx context.Context, commit bool) (bool, error) {
	if state, err := c.client.state(ctx, c.session); state == "" {
		return err == nil && commit, err // A runner that crashed had got this far already.
	}
	if err := c.client.stop(ctx, c.session); err != nil || !commit {
		return false, err
	}
	if err := c.client.do(ctx, "commit", containerOf(c.session), snapshotOf(c.session)); err != nil {
		return false, fmt.Errorf("warning: no snapshot was made, so the container is kept, stopped: %w", err)
	}
	if err := c.client.removeContainer(ctx, c.session); err != nil {
		return false, err
	}
	return true, c.client.removeOlderSnapshots(ctx, c.session)
}
