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
	c := &container{client: p.Client, session: session, name: containerOf(session)}
	_ = json.Unmarshal(effect.State, &c.record) // Before the start there is no state.
	return c
}

// Run implements plug.Plug.
func (p Plug) Run(ctx context.Context, call plug.Call) (effect plug.Effect, err error) {
	call.Hide(p.Client.proxySecrets(ctx)...)
	c := p.container(call.Session, call.Effect)
	effect = plug.Effect{Dir: call.Effect.Dir, Detail: "container " + c.name}
	switch call.Hook {
	case lifecycle.Start:
		effect.Dir, err = p.start(ctx, c, call)
	case lifecycle.Resume:
		err = p.resume(ctx, c, call)
	case lifecycle.Pause:
		var saved bool
		if saved, err = pause(ctx, c, call, call.MayResume && p.Pause == PauseCommit); saved {
			effect.Detail = "snapshot " + snapshotOf(c.session)
		}
	default:
		return plug.Effect{}, teardown(ctx, c)
	}
	if err == nil {
		effect.State, err = json.Marshal(c.record)
	}
	return effect, err
}

// start returns the container's working directory.
func (p Plug) start(ctx context.Context, c *container, call plug.Call) (string, error) {
	// An earlier try may have left one, if the daemon went away before it could be removed.
	if err := p.Client.removeContainer(ctx, c.name); err != nil {
		return "", err
	}
	if p.Client.do(ctx, "image", "inspect", "--format", "{{.Id}}", "--", p.Image) != nil {
		fmt.Fprintln(call.Output, "pulling", p.Image)
		if err := p.Client.do(ctx, "pull", "--quiet", "--", p.Image); err != nil {
			return "", fmt.Errorf("the image %s is missing and could not be pulled: %w", p.Image, err)
		}
	}
	c.record = record{layout: p.layoutIn(call.Place), Fence: p.Fence}
	if p.Client.Guard != nil {
		for _, file := range p.Client.Guard.Paths() {
			c.Guarded = c.protect(file) || c.Guarded
		}
	}
	dir, err := c.bringUp(ctx, p.Image)
	if err != nil {
		ctx, cancel := uninterruptible(ctx)
		defer cancel()
		return "", errors.Join(err, p.Client.removeContainer(ctx, c.name), c.closeGuard())
	}
	return dir, nil
}

func (c *container) bringUp(ctx context.Context, image string) (string, error) {
	if err := c.create(ctx, image); err != nil {
		return "", err
	}
	if err := c.start(ctx); err != nil {
		return "", err
	}
	found, err := c.probe(ctx)
	if err != nil {
		return "", fmt.Errorf("the image %s cannot run commands, which takes /bin/sh and the tools of busybox: %w", image, err)
	}
	if err := c.setUpUser(ctx, found); err != nil {
		return "", fmt.Errorf("cannot give the agent's user a home in the image %s: %w", image, err)
	}
	return found.dir, c.noteStart(ctx)
}

func (p Plug) resume(ctx context.Context, c *container, call plug.Call) (err error) {
	// Most often the container is there, and this is all that it takes.
	if c.start(ctx) != nil {
		if err := c.wake(ctx, call.Announce); err != nil {
			return errors.Join(err, c.closeGuard())
		}
	}
	// A container that outlived a snapshot, as after a crash, moves on from that one too.
	if p.Pause == PauseCommit {
		c.Parent, err = p.Client.snapshotID(ctx, c.session)
	}
	return cmp.Or(err, c.noteStart(ctx))
}

// pause reports whether a snapshot is all that is left.
func pause(ctx context.Context, c *container, call plug.Call, commit bool) (saved bool, err error) {
	found, err := c.status(ctx)
	if err != nil {
		return false, err
	}
	c.Started = ""
	if found.state == gone {
		c.announceRootsFiles(call.Announce)
		// It was removed from outside, or a runner that crashed had got this far already.
		id, err := c.fallBackToSnapshot(ctx, call.Announce)
		return id != "", cmp.Or(err, c.closeGuard())
	}
	var windDownErr error
	if found.state == running || found.state == frozen || commit || c.RootHooks {
		windDownErr = c.windDown(ctx, found)
	}
	if commit && windDownErr == nil {
		windDownErr = c.removeKeys(ctx, call)
	}
	if err := c.client.do(ctx, "stop", c.name); err != nil {
		return false, err
	}
	if err := c.closeGuard(); err != nil || !commit {
		return false, cmp.Or(err, windDownErr)
	}
	if err = windDownErr; err == nil {
		err = c.commit(ctx)
	}
	if err != nil {
		return false, fmt.Errorf("warning: no snapshot was made, so the container is kept, stopped: %w", err)
	}
	c.Parent = ""
	if err := c.client.removeContainer(ctx, c.name); err != nil {
		return false, err
	}
	return true, c.client.removeOlderSnapshots(ctx, c.session)
}

func teardown(ctx context.Context, c *container) error {
	found, err := c.status(ctx)
	if err != nil {
		return err
	}
	// No pause comes before the teardown of a failed start, and a later plug's teardown wakes the container after one.
	if neverPaused := c.Started != ""; found.state == running || found.state != gone && c.RootHooks && neverPaused {
		// A container that cannot even do this must still go.
		if err := c.windDown(ctx, found); errors.Is(err, errNotHandedOver) {
			return err
		}
	}
	if err := c.client.removeContainer(ctx, c.name); err != nil {
		return err
	}
	return cmp.Or(c.client.removeSnapshot(ctx, c.session), c.closeGuard())
}

// Inspect implements plug.Inspector.
func (p Plug) Inspect(ctx context.Context, call plug.Call) (plug.Finding, error) {
	call.Hide(p.Client.proxySecrets(ctx)...)
	c := p.container(call.Session, call.Effect)
	finding := func(condition plug.Condition, what string) plug.Finding {
		return plug.Finding{Condition: condition, Note: "the container " + c.name + " " + what}
	}
	found, err := c.status(ctx)
	switch {
	case err != nil:
		return plug.Finding{}, err
	case found.state == running && c.Started != "" && found.started != c.Started:
		return finding(plug.Stopped, "was restarted"), nil
	case found.state == running:
		return plug.Finding{Condition: plug.Running}, nil
	case found.state != gone:
		return finding(plug.Stopped, "is not running"), nil
	}
	id, err := p.Client.snapshotID(ctx, c.session)
	if id != "" {
		return finding(plug.Stopped, "was removed"), nil
	}
	return finding(plug.Lost, "was removed, and there is no snapshot of it"), err
}

// Foretell implements plug.Foreteller.
func (p Plug) Foretell(_ context.Context, call plug.Call) (plug.Ending, error) {
	if call.Effect.Detail == "" {
		return plug.Ending{}, nil
	}
	return plug.Ending{Removes: []string{"the " + call.Effect.Detail + ", with every file outside its mounts, such as the agent's own logs"}}, nil
}
