package docker

import (
	"context"
	"strings"
	"time"
)

// Docker's names for the states of a container that matter here.
const (
	gone     = ""
	running  = "running"
	frozen   = "paused"
	removing = "removing"
)

// status is how the daemon finds a container.
type status struct {
	state string
	// started tells one run of the container from the next. It is only ever compared.
	started string
}

// status waits out a removal that is under way, so that no caller has to think of one.
func (c Client) status(ctx context.Context, name string) (status, error) {
	for {
		out, err := c.run(ctx, "container", "inspect", "--format", "{{.State.Status}} {{.State.StartedAt}}", name)
		if err != nil {
			// Only an empty list is the daemon's own "not there".
			listed, listErr := c.run(ctx, "ps", "--all", "--quiet", "--filter", "name=^/?"+name+"$")
			if listed == "" {
				return status{}, listErr
			}
			return status{}, err
		}
		if state, started, _ := strings.Cut(out, " "); state != removing {
			return status{state, started}, nil
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return status{}, context.Cause(ctx)
		}
	}
}

// removeContainer takes the image's anonymous volumes along. One that is gone is no error.
func (c Client) removeContainer(ctx context.Context, name string) error {
	failure := c.do(ctx, "rm", "--force", "--volumes", name)
	if failure == nil {
		return nil
	}
	if found, err := c.status(ctx, name); err == nil && found.state == gone {
		return nil
	}
	return failure
}
