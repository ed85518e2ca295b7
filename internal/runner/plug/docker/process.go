package docker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/disk"
)

// groupScript gives a command a process group of its own. setsid would fork and
// return at once if it led a group itself, so it must not be the shell's last command.
const groupScript = `setsid /bin/sh -c "$0" sh "$@"; exit $?`

// hookScript is groupScript with a relay on stdout and on stderr. Docker closes both soon after
// the hook ends, which would kill a server that it left at its next line. A relay then reads on,
// and drops what it reads. It ends with its last writer, so it outlasts that server's SIGTERM.
const hookScript = `
relay='trap "" TERM; cat || exec cat >/dev/null'
exec 3>&1 4>&2
status=$({
	{
		{ setsid /bin/sh -c "$0" sh "$@" 3>&- 4>&- 6>&- 7>&-; echo $? >&6; } 2>&1 >&7 |
			(exec 5<&0 >&4 2>/dev/null 3>&- 4>&- 6>&- 7>&-; /bin/sh -c "$relay" <&5 &)
	} 7>&1 | (exec 5<&0 >&3 2>/dev/null 3>&- 4>&- 6>&-; /bin/sh -c "$relay" <&5 &)
} 6>&1)
exit "${status:-137}"`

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

// Start implements plug.Machine. Values travel in the client's environment under
// numbered names, so that they show in no arguments and no configuration.
func (c *container) Start(ctx context.Context, command plug.Command) (plug.Process, error) {
	p := &process{container: c, user: c.Agent, mark: command.Mark, done: make(chan struct{})}
	outer := groupScript
	if command.Hook {
		outer = hookScript
	}
	if command.Hook && c.RootHooks {
		p.user, p.rootHook = "", &rootHook{began: disk.Now(), mark: command.Mark}
		outer = p.rootHook.openScript() + outer
	}
	args := []string{"docker", "exec", "--interactive", "--user=" + p.user, "--env", plug.MarkVariable + "=" + command.Mark}
	if command.Dir != "" {
		args = append(args, "--workdir", command.Dir)
	}
	if c.Home != "" {
		args = append(args, "--env", "HOME="+c.Home)
	}
	env := c.client.secretProxies(ctx)
	maps.Copy(env, command.Env)
	var inner strings.Builder
	numbered := map[string]string{}
	for i, name := range slices.Sorted(maps.Keys(env)) {
		alias := fmt.Sprint("BLAISE_ENV_", i)
		numbered[alias], args = env[name], append(args, "--env", alias)
		fmt.Fprintf(&inner, `export %s="$%s"; unset %[2]s; `, name, alias)
	}
	inner.WriteString(`exec "$@"`)
	command.Args = slices.Concat(args, []string{c.name, "/bin/sh", "-c", outer, inner.String()}, command.Args)
	// The client has a mark of its own. A local daemon's processes are visible on the host, and only the script inside the container may kill them.
	command.Dir, command.Env, command.Mark = "", numbered, plug.NewMark()
	var err error
	if p.client, err = c.client.Host.Start(ctx, command); err != nil {
		return nil, err
	}
	go p.wait(ctx)
	return p, nil
}

// Reap implements plug.Machine, for an agent's processes.
func (c *container) Reap(ctx context.Context, mark string) error { return c.reap(ctx, c.Agent, mark) }

// reap must run as the processes' own user: in a container, not even root can read another's environment.
func (c *container) reap(ctx context.Context, user, mark string) error {
	_, failure := c.script(ctx, user, reapScript, plug.MarkVariable+"="+mark)
	if failure == nil {
		return nil
	}
	// A container that does not run has nothing to kill.
	if found, err := c.status(ctx); found.state != running {
		return err
	}
	return failure
}

// process is a docker exec. What it runs would survive it, so that is killed from inside.
type process struct {
	client     plug.Process
	container  *container
	user, mark string
	// rootHook is nil for a command that runs as the agent's user.
	rootHook *rootHook
	done     chan struct{}
	err      error
	killed   sync.Once
}

func (p *process) Done() <-chan struct{} { return p.done }
func (p *process) Err() error            { return p.err }
func (p *process) Leave()                { p.client.Leave() }

func (p *process) wait(ctx context.Context) {
	defer close(p.done)
	<-p.client.Done()
	// A hook that failed is killed next, and its files are handed over after that.
	if p.err = p.client.Err(); p.err == nil && p.rootHook != nil {
		p.err = p.container.closeHook(ctx, *p.rootHook)
	}
}

func (p *process) Kill() {
	p.killed.Do(func() {
		ctx, cancel := uninterruptible(context.Background())
		defer cancel()
		// The client goes first, so that it cannot start the command after the search for it.
		p.client.Kill()
		// With the daemon away, the next pause does both.
		if p.container.reap(ctx, p.user, p.mark) == nil && p.rootHook != nil {
			_ = p.container.closeHook(ctx, *p.rootHook)
		}
	})
}
