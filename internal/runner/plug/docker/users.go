package docker

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"blaiseboard/internal/sys/disk"
)

const (
	root = "0"
	// ownHome is the home of a user to whom the image gives none.
	ownHome = "/home/blaise"
)

// users says who runs what in a container. With the zero value, its own user runs everything.
type users struct {
	// Agent is the uid:gid of the agent, where that is not the container's own user.
	Agent string `json:"agent,omitempty"`
	// RootHooks is set where hooks run as root, and the agent does not. What they make is handed over to it.
	RootHooks bool `json:"root_hooks,omitempty"`
	// Home is that of the agent and of the hooks, so that it finds what they install.
	Home string `json:"home,omitempty"`
	// Owned are the directories of the container itself that belong to the agent.
	Owned []string `json:"owned,omitempty"`
}

type account struct{ uid, gid int }

func (a account) String() string { return fmt.Sprint(a.uid, ":", a.gid) }

// probeScript says what the image lacks, or prints a line each: its user's ids, home and directory, and the owner of each argument.
const probeScript = `
for tool in setsid sleep tr grep cat; do command -v "$tool" >/dev/null || { echo "it has no $tool" >&2; exit 1; }; done
while read -r key id rest; do case $key in Uid:) uid=$id ;; Gid:) gid=$id ;; esac; done </proc/self/status
printf '%s %s\n%s\n%s\n' "$uid" "$gid" "${HOME:-/}" "$PWD"
for dir; do entry=$(ls -ldn "$dir/") && set -f -- $entry && echo "$3 $4" || exit; done`

// probed is what a new container says of itself.
type probed struct {
	user      account
	home, dir string
	// owner is whose the user's mounted directory is, seen from inside. Under a rootless engine, that is root.
	owner *account
}

func (c *container) probe(ctx context.Context) (found probed, err error) {
	out, err := c.script(ctx, "", probeScript, c.usersOwnDir()...)
	if err != nil {
		return found, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) < 3 {
		return found, fmt.Errorf("its shell answered %.200q", out)
	}
	found.home, found.dir = path.Clean(lines[1]), lines[2]
	if _, err = fmt.Sscan(lines[0], &found.user.uid, &found.user.gid); err == nil && len(lines) > 3 {
		found.owner = &account{}
		_, err = fmt.Sscan(lines[3], &found.owner.uid, &found.owner.gid)
	}
	return found, err
}

// usersOwnDir returns the target of the first writable mount that is not known to be another user's, if there is one.
func (c *container) usersOwnDir() []string {
	for _, mount := range c.writableDirs() {
		if file, err := disk.BirthOf(mount.Source); err != nil || file.Owner == os.Getuid() || os.Getuid() == 0 {
			return []string{mount.Target}
		}
	}
	return nil
}

// agentAccount chooses the agent's user, so that what it makes in a mount belongs to whoever runs the runner.
func (c *container) agentAccount(found probed) account {
	switch {
	case c.User != "" || len(c.writableDirs()) == 0:
		return found.user
	case found.owner == nil || found.owner.uid == os.Getuid():
		return account{os.Getuid(), os.Getgid()}
	}
	return *found.owner
}

// accountScript makes a user's home, and names the user in the image, which Node and git insist on.
// Git must also trust the user's repository when a hook runs it as root. A file that is mounted is the host's, and is left alone.
const accountScript = `
uid=$1 gid=$2 home=$3 mounted=$4 shell=/bin/sh
[ ! -x /bin/bash ] || shell=/bin/bash
mkdir -p /etc "$home" || exit
add() { case $mounted in *"$1"*) ;; *) printf '%b\n' "$2" >>"$1" ;; esac; }
grep -qs "^[^:]*:[^:]*:$uid:" /etc/passwd || add /etc/passwd "blaise:x:$uid:$gid::$home:$shell"
grep -qs "^[^:]*:[^:]*:$gid:" /etc/group || add /etc/group "blaise:x:$gid:"
add /etc/gitconfig '\n[safe]\n\tdirectory = *'
shift 4
`

// setUpUser decides who runs what, and gives a user who is not root a home and a working directory to write in.
func (c *container) setUpUser(ctx context.Context, found probed) error {
	agent := c.agentAccount(found)
	if agent.uid != found.user.uid {
		c.Agent, c.RootHooks = agent.String(), isRoot(found.user.uid)
	}
	if isRoot(agent.uid) {
		return nil
	}
	c.Home = found.home
	if !canOwn(c.Home) {
		c.Home = ownHome
	}
	c.own(c.Home)
	// An image that has its own user in its own directory has chosen what that user may write.
	if c.Agent != "" || c.User != "" || c.Workdir != "" {
		c.own(found.dir)
	}
	mounted := slices.DeleteFunc([]string{"/etc/passwd", "/etc/group", "/etc/gitconfig"}, func(file string) bool { return !c.isMounted(file) })
	args := []string{strconv.Itoa(agent.uid), strconv.Itoa(agent.gid), c.Home, strings.Join(mounted, " ")}
	_, err := c.script(ctx, root, accountScript+giveScript, append(args, c.giveArguments(agent.String())...)...)
	return err
}

func (c *container) own(dir string) {
	if canOwn(dir) && !c.isMounted(dir) {
		c.Owned = append(c.Owned, dir)
	}
}

// canOwn leaves the system's directories alone, which images name as the home of accounts that have none.
func canOwn(dir string) bool {
	system := []string{"/", "/bin", "/dev", "/dev/null", "/etc", "/lib", "/sbin", "/tmp", "/usr", "/usr/bin", "/usr/sbin", "/var"}
	return path.IsAbs(dir) && !slices.Contains(system, dir)
}
