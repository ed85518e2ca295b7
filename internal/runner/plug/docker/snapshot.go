package docker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"blaiseboard/internal/runner/plug"
)

// commit makes the stopped container the session's snapshot, once another has started from it.
// Some engines take a snapshot with too many layers, and fail only when it is mounted.
func (c *container) commit(ctx context.Context) error {
	out, err := c.client.run(ctx, "commit", c.name)
	if err != nil {
		return err
	}
	id, trial := out[strings.LastIndex(out, "\n")+1:], trialOf(c.session)
	err = c.client.do(ctx, "run", "--rm", "--pull", "never", "--name", trial, "--network", "none", "--entrypoint", "/bin/sh", id, "-c", ":")
	if err == nil {
		return c.client.do(ctx, "tag", id, snapshotOf(c.session))
	}
	ctx, cancel := uninterruptible(ctx)
	defer cancel()
	return errors.Join(fmt.Errorf("it could not be started: %w", err), c.client.removeContainer(ctx, trial), c.client.do(ctx, "rmi", "--no-prune", id))
}

// fallBackToSnapshot is for a container that is gone. It returns the id of the session's
// snapshot, if there is one, and announces it if the container had moved on from there.
func (c *container) fallBackToSnapshot(ctx context.Context, announce func(string)) (string, error) {
	id, err := c.client.snapshotID(ctx, c.session)
	if id != "" && id == c.Parent {
		announce("The container " + c.name + " was removed, so what changed outside its mounts since its last snapshot was lost. The session goes on from that snapshot.")
		c.Parent = ""
	}
	return id, err
}

// removeKeys deletes the files in which an agent has saved a key, where a snapshot would hold them.
func (c *container) removeKeys(ctx context.Context, call plug.Call) error {
	ends, err := c.keyFiles(ctx, call.Place.Env)
	if err != nil {
		return err
	}
	holdsKeys := func(file string) bool {
		return slices.ContainsFunc(ends, func(end string) bool { return strings.Contains(file+"/", "/"+strings.Trim(end, "/")+"/") })
	}
	changes, toChanges := io.Pipe()
	go func() {
		_ = toChanges.CloseWithError(plug.Place{Machine: c.client.Host}.Run(ctx, plug.Command{Args: []string{"docker", "diff", c.name}, Stdout: toChanges}))
	}()
	defer changes.Close()
	var files []string
	lines := bufio.NewScanner(changes)
	for lines.Scan() {
		change, file, _ := strings.Cut(lines.Text(), " ")
		if change != "D" && holdsKeys(file) && !c.isMounted(file) {
			files = append(files, file)
		}
	}
	if lines.Err() != nil || files == nil {
		return lines.Err()
	}
	out, err := c.script(ctx, root, `for file; do [ -d "$file" ] || { rm -f "$file" && echo "left out of the snapshot: $file"; } || exit; done`, files...)
	fmt.Fprint(call.Output, out)
	return err
}

// keyFiles takes the image's variables into account, under those that are given.
func (c *container) keyFiles(ctx context.Context, given map[string]string) ([]string, error) {
	if c.client.KeyFiles == nil {
		return nil, nil
	}
	var pairs []string
	out, err := c.client.run(ctx, "container", "inspect", "--format", "{{json .Config.Env}}", c.name)
	if err == nil {
		err = json.Unmarshal([]byte(out), &pairs)
	}
	env := map[string]string{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	maps.Copy(env, given)
	return c.client.KeyFiles(env), err
}

// snapshotID returns "" where the session has no snapshot.
func (c Client) snapshotID(ctx context.Context, session string) (string, error) {
	return c.run(ctx, "images", "--quiet", "--no-trunc", snapshotOf(session))
}

func (c Client) removeSnapshot(ctx context.Context, session string) error {
	id, err := c.snapshotID(ctx, session)
	if id != "" {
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
		// A runner that died in a trial has left that container on one of them.
		if err := c.removeContainer(ctx, trialOf(session)); err != nil {
			return err
		}
		if err := c.do(ctx, append([]string{"rmi", "--no-prune"}, strings.Fields(ids)...)...); err != nil {
			return err
		}
	}
}
