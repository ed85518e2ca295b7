package docker

import (
	"context"
	"strings"
)

// Kind says what a Holding is.
type Kind string

// The two kinds.
const (
	Container Kind = "container"
	Snapshot  Kind = "snapshot"
)

// Holding is a container or a snapshot that this runner made for a session.
type Holding struct {
	Kind          Kind
	Name, Session string
}

// Holdings lists what this runner has on the daemon, containers first. Both the label
// and the name must fit, since whatever a user makes from a snapshot inherits its labels.
func (c Client) Holdings(ctx context.Context) ([]Holding, error) {
	ours := "label=" + runnerLabel + "=" + c.Runner
	containers, err := c.run(ctx, "ps", "--all", "--filter", ours, "--format", `{{.Names}} {{.Label "`+sessionLabel+`"}}`)
	if err != nil {
		return nil, err
	}
	var holdings []Holding
	for line := range strings.Lines(containers) {
		if name, session, _ := strings.Cut(strings.TrimSpace(line), " "); name == containerOf(session) {
			holdings = append(holdings, Holding{Container, name, session})
		}
	}
	// Podman takes no name beside a filter, and puts localhost/ in front of one.
	images, err := c.run(ctx, "images", "--filter", ours, "--format", "{{.Repository}}:{{.Tag}}")
	for _, image := range strings.Fields(images) {
		if session, named := strings.CutPrefix(strings.TrimPrefix(image, "localhost/"), snapshotRepo+":"); named && strings.HasPrefix(session, "sesn_") {
			holdings = append(holdings, Holding{Snapshot, snapshotOf(session), session})
		}
	}
	return holdings, err
}

// Remove removes a holding.
func (c Client) Remove(ctx context.Context, h Holding) error {
	if h.Kind == Container {
		return c.removeContainer(ctx, h.Name)
	}
	return c.removeSnapshot(ctx, h.Session)
}

// MayRun reports whether a session's container runs, or the daemon cannot say.
func (c Client) MayRun(ctx context.Context, session string) bool {
	found, err := c.status(ctx, containerOf(session))
	return err != nil || found.state == running || found.state == frozen
}
