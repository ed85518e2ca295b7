package docker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"blaiseboard/internal/runner/plug"
)

// groupScript gives a command a process group of its own. setsid would fork and
// return at once if it led a group itself, so it must not be the shell's last command.
const groupScript = `setsid /bin/sh -c "$0" sh "$@"; exit $?`

// reapScript kills the group of every process that has the mark in $1, until none is left.
const reapScript = `
mark=$1
for try in 1 2 3 4 5 6 7 8 9 10; do
	found=
	for dir in /proc/[0-9]*; do
		tr '\0' '\n' 2>/dev/null <"$dir/environ" | grep -qx "$mark" || continue
		found=1
		read -r stat 2>/dev/null <"$dir/stat" || continue
		set -- ${stat##*) }
		[ "$3" -gt 1 ] && kill -9 "-$3" 2>/dev/null
		kill -9 "${dir#/proc/}" 2>/dev/null
	done
	[ -n "$found" ] || exit 0
done
exit 1`

// container is the machine that the later plugs and the agent run on.
type container struct {
	client  Client
	session string
	layout  layout
	awake   bool
}

// ready wakes the container if it must. A later plug's teardown comes after this plug's pause, and still runs inside.
func (c *container) ready(ctx context.Context) error {
	if c.awake {
		return nil
	}
	err := c.wake(ctx)
	c.awake = err == nil
	return err
}

// Start implements plug.Machine. Values travel in the client's environment under
// numbered names, so that they show in no arguments and no configuration.
func (c *container) Start(ctx context.Context, command plug.Command) (plug.Process, error) {
	if err := c.ready(ctx); err != nil {
		return nil, err
	}
	args := []string{"docker", "exec", "--interactive", "--env", plug.MarkVariable + "=" + command.Mark}
	if command.Dir != "" {
		args = append(args, "--workdir", command.Dir)
	}
	var script strings.Builder
	numbered := map[string]string{}
	for i, name := range slices.Sorted(maps.Keys(command.Env)) {
		alias := fmt.Sprint("BLAISE_ENV_", i)
		numbered[alias], args = command.Env[name], append(args, "--env", alias)
		fmt.Fprintf(&script, `export %s="$%s"; unset %[2]s; `, name, alias)
	}
	script.WriteString(`exec "$@"`)
	command.Args = slices.Concat(args, []string{containerOf(c.session), "/bin/sh", "-c", groupScript, script.String()}, command.Args)
	// The client has a mark of its own. A local daemon's processes are visible on the host, and only the script inside the container may kill them.
	mark := command.Mark
	command.Dir, command.Env, command.Mark = "", numbered, plug.NewMark()
	client, err := c.client.Host.Start(ctx, command)
	if err != nil {
		return nil, err
	}
	return &process{Process: client, container: c, mark: mark}, nil
}

// Reap implements plug.Machine.
func (c *container) Reap(ctx context.Context, mark string) error {
	failure := c.client.do(ctx, "exec", containerOf(c.session), "/bin/sh", "-c", reapScript, "sh", plug.MarkVariable+"="+mark)
	if failure == nil {
		return nil
	}
	// A container that does not run has nothing to kill.
	if state, err := c.client.state(ctx, c.session); state != "running" {
		return err
	}
	return failure
}

// process is a docker exec. What it runs would survive it, so that is killed from inside.
type process struct {
	plug.Process
	container *container
	mark      string
	killed    sync.Once
}

func (p *process) Kill() {
	p.killed.Do(func() {
		ctx, cancel := uninterruptible(context.Background())
		defer cancel()
		// The client goes first, so that it cannot start the command after the search for it.
		p.Process.Kill()
		_ = p.container.Reap(ctx, p.mark) // With the daemon away, the next pause ends it.
	})
}
