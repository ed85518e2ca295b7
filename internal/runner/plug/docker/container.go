package docker

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/disk"
)

const idleScript = "while :; do sleep 3600; done"

// record is what the plug stores with a session. A container that is made from its snapshot is made the same.
type record struct {
	layout
	Fence
	users
	// Guarded is set where a mount shows the guard's file.
	Guarded bool `json:"guarded,omitempty"`
	// Started is the run of the container that the hooks ran in. It is empty after a pause.
	Started string `json:"started,omitempty"`
	// Since is when that run began, by the runner's clock.
	Since time.Time `json:"since,omitzero"`
	// Parent is the id of the snapshot that the container has moved on from.
	Parent string `json:"parent,omitempty"`
}

// container is the machine that the later plugs and the agent run on.
type container struct {
	client        Client
	session, name string
	record
}

func (c *container) status(ctx context.Context) (status, error) { return c.client.status(ctx, c.name) }

func (c *container) create(ctx context.Context, image string) error {
	args := []string{
		"create", "--init", "--pull", "never", "--name", c.name, "--entrypoint", "/bin/sh",
		"--label", runnerLabel + "=" + c.client.Runner, "--label", sessionLabel + "=" + c.session,
	}
	option := func(name, value string) {
		if value != "" {
			args = append(args, "--"+name+"="+value)
		}
	}
	option("workdir", c.Workdir)
	option("user", c.User)
	option("network", c.Network)
	option("cpus", c.CPUs)
	option("memory", c.Memory)
	option("memory-swap", c.Memory) // Docker would allow as much again in swap.
	for _, mount := range c.all() {
		option("mount", mountArgument(mount))
	}
	for _, name := range slices.Sorted(maps.Keys(c.client.secretProxies(ctx))) {
		option("env", name+"=")
	}
	var profile io.Reader
	if c.NestedSandbox {
		option("security-opt", "seccomp=/dev/stdin")
		option("security-opt", "apparmor=unconfined") // Docker's AppArmor profile forbids every mount.
		profile = strings.NewReader(nestingProfile())
	}
	c.makeMountPoints()
	ctx, cancel := uninterruptible(ctx)
	defer cancel()
	_, err := c.client.feed(ctx, profile, append(args, "--", image, "-c", idleScript)...)
	return err
}

func (c *container) start(ctx context.Context) error {
	if c.Guarded && c.client.Guard != nil {
		if err := c.client.Guard.Open(c.session); err != nil {
			return err
		}
	}
	ctx, cancel := uninterruptible(ctx)
	defer cancel()
	return c.client.do(ctx, "start", c.name)
}

func (c *container) closeGuard() error {
	if c.client.Guard == nil {
		return nil
	}
	return c.client.Guard.Close(c.session)
}

// noteStart lets a later look tell whether the container has run all along.
func (c *container) noteStart(ctx context.Context) error {
	ctx, cancel := uninterruptible(ctx)
	defer cancel()
	found, err := c.status(ctx)
	c.Started, c.Since = found.started, disk.Now()
	return err
}

// Wake implements plug.Sleeper.
func (c *container) Wake(ctx context.Context) error { return c.wake(ctx, func(string) {}) }

// wake makes the container run. One that exists is newer than any snapshot, and so comes first.
func (c *container) wake(ctx context.Context, announce func(string)) error {
	found, err := c.status(ctx)
	if err != nil {
		return err
	}
	if found.state == gone {
		id, err := c.fallBackToSnapshot(ctx, announce)
		if err != nil {
			return err
		}
		if id == "" {
			return fmt.Errorf("%w: the container %s is gone, and there is no snapshot of it", plug.ErrLost, c.name)
		}
		if err := c.create(ctx, snapshotOf(c.session)); err != nil {
			return err
		}
		c.Parent = id
	}
	return c.makeRun(ctx, found)
}

func (c *container) makeRun(ctx context.Context, found status) error {
	switch found.state {
	case running:
		return nil
	case frozen:
		return c.client.do(ctx, "unpause", c.name)
	}
	return c.start(ctx)
}

// script runs a script of the plug's own inside, as a user. The container's own user is "".
func (c *container) script(ctx context.Context, user, script string, args ...string) (string, error) {
	return c.client.run(ctx, c.scriptCall(user, script, args...)...)
}

func (c *container) scriptCall(user, script string, args ...string) []string {
	return slices.Concat([]string{"exec", "--interactive", "--user=" + user, c.name, "/bin/sh", "-c", script, "sh"}, args)
}

// BlocksNamespaces reports whether a machine is a container in which an agent's own sandbox cannot start, for want of nested_sandbox.
func BlocksNamespaces(machine plug.Machine) bool {
	c, contained := machine.(*container)
	return contained && !c.NestedSandbox
}
