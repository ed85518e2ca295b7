package docker

import (
	"context"
	"fmt"
	"io"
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
	// KeyFiles returns the ends of the paths under which agents with these variables save keys, such as ".codex/auth.json".
	// No snapshot gets those. It may be nil.
	KeyFiles func(env map[string]string) []string
	// Guard may be nil.
	Guard Guard
}

// Guard watches over a file that runs on the host, and so must not be written by a container.
type Guard interface {
	// Paths returns the file's absolute path, and its real one if that differs.
	Paths() []string
	// Open is called before a session's container runs with the file in a mount, and Close once it has stopped.
	Open(session string) error
	Close(session string) error
}

func containerOf(session string) string { return containerPrefix + session }
func snapshotOf(session string) string  { return snapshotRepo + ":" + session }

// trialOf names the container that shows, for a moment, that a new snapshot can start.
func trialOf(session string) string { return containerOf(session) + "-trial" }

func (c Client) run(ctx context.Context, args ...string) (string, error) {
	return c.feed(ctx, nil, args...)
}

func (c Client) feed(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	out, err := plug.Place{Machine: c.Host}.Output(ctx, plug.Command{Args: append([]string{"docker"}, args...), Stdin: stdin})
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
