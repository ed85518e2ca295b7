package docker

import (
	"context"
	"fmt"
	"strings"
	"time"

	"blaiseboard/internal/runner/plug"
)

// The labels on every container, which its snapshots inherit.
const (
	runnerLabel  = "blaise.runner"
	sessionLabel = "blaise.session"
)

const (
	containerPrefix = "blaise-"
	snapshotRepo    = "blaise-snapshot"
	// callTimeout bounds a call that must not be cut short by an interrupt.
	callTimeout = time.Minute
)

// Client runs the docker command on the host, for one runner.
type Client struct {
	// Host has the runner's own environment, so that no session's PATH or DOCKER_HOST can redirect the client.
	Host plug.Machine
	// Runner is the id of the runner's store.
	Runner string
}

func containerOf(session string) string { return containerPrefix + session }
func snapshotOf(session string) string  { return snapshotRepo + ":" + session }

func (c Client) run(ctx context.Context, args ...string) (string, error) {
	out, err := plug.Place{Machine: c.Host}.Output(ctx, plug.Command{Args: append([]string{"docker"}, args...)})
	if err != nil {
		return "", fmt.Errorf("docker %s: %w", args[0], err)
	}
	return out, nil
}

func (c Client) do(ctx context.Context, args ...string) error {
	_, err := c.run(ctx, args...)
	return err
}

// uninterruptible returns a context that an interrupt does not end. The daemon would
// finish the call anyway, after whatever was meant to undo it.
func uninterruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
}

// state returns the state of a session's container, or "" if there is none. It
// asks for a list, since only an empty list is the daemon's own "not there".
func (c Client) state(ctx context.Context, session string) (string, error) {
	return c.run(ctx, "ps", "--all", "--filter", "name=^/?"+containerOf(session)+"$", "--format", "{{.State}}")
}

func (c Client) hasSnapshot(ctx context.Context, session string) (bool, error) {
	id, err := c.run(ctx, "images", "--quiet", snapshotOf(session))
	return id != "", err
}

func (c Client) stop(ctx context.Context, session string) error {
	return c.do(ctx, "stop", containerOf(session))
}

// removeContainer takes the image's anonymous volumes along.
func (c Client) removeContainer(ctx context.Context, session string) error {
	if state, err := c.state(ctx, session); state == "" {
		return err
	}
	return c.do(ctx, "rm", "--force", "--volumes", containerOf(session))
}

func (c Client) removeSnapshot(ctx context.Context, session string) error {
	exists, err := c.hasSnapshot(ctx, session)
	if exists {
		err = c.do(ctx, "rmi", "--no-prune", snapshotOf(session))
	}
	if err != nil {
		return err
	}
	return c.removeOlderSnapshots(ctx, session)
}

// removeOlderSnapshots goes by label. Docker's own pruning of parents would take an untagged base image too.
func (c Client) removeOlderSnapshots(ctx context.Context, session string) error {
	for {
		ids, err := c.run(ctx, "images", "--quiet", "--no-trunc", "--filter", "dangling=true", "--filter", "label="+sessionLabel+"="+session)
		if ids == "" {
			return err
		}
		if err := c.do(ctx, append([]string{"rmi", "--no-prune"}, strings.Fields(ids)...)...); err != nil {
			return err
		}
	}
}
