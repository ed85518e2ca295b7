package docker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A hook that runs as root hands what it made over to the agent's user. Until it and all that it
// started have ended, a file in the container says since when. So a pause can finish the job,
// after a server that the hook left, or after a crash of the runner.
const openHookPrefix = "/.blaise-hook-"

var errNotHandedOver = errors.New("a hook made files as root that could not be given to you")

type rootHook struct {
	began time.Time
	mark  string
}

func (h rootHook) file() string { return fmt.Sprint(openHookPrefix, h.began.UnixNano(), "-", h.mark) }

func (h rootHook) openScript() string { return ": >" + h.file() + "\n" }

// giveScript gives directories of the container itself to the owner in $1. It enters none of the mounts, which $2 lists.
const giveScript = `
owner=$1 mounts=$2 newline='
'
shift 2
give() {
	case $mounts in
	*"$newline$1$newline"*) ;;
	*"$newline$1/"*)
		chown -h "$owner" "$1" || return
		[ ! -L "$1" ] || return 0
		for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do [ ! -e "$entry" ] || give "$entry" || return; done ;;
	*) # A chown copies a file out of the image even where it changes nothing.
		find "$1" ! -user "${owner%:*}" -exec chown -h "$owner" {} + 2>/dev/null || chown -hR "$owner" "$1" ;;
	esac
}
for dir; do [ ! -e "$dir" ] || give "$dir" || exit; done
`

func (c *container) giveArguments(owner string) []string {
	targets := "\n"
	for _, mount := range c.all() {
		targets += mount.Target + "\n"
	}
	return append([]string{owner, targets}, c.Owned...)
}

// closeScript removes the hook's file in $1 unless root still runs something, and prints the uid of each of the image's accounts.
const closeScript = othersFunction + `
left=
for pid in $(others); do grep -qs '^Uid:.0[^0-9]' "/proc/$pid/status" && left=1; done
[ -n "$left" ] || rm -f "$1"
while IFS=: read -r name password uid rest; do echo "$uid"; done </etc/passwd
shift
`

// closeHook hands over what a hook has made so far. A file that it gave to an account of the
// image stays so, since a database needs that. One with a stranger's uid is out of an archive.
func (c *container) closeHook(ctx context.Context, hook rootHook) error {
	out, err := c.script(ctx, root, closeScript+giveScript, append([]string{hook.file()}, c.giveArguments(c.Agent)...)...)
	if err != nil {
		return err
	}
	accounts := strings.Fields(out)
	return c.handOver(ctx, hook.began, func(owner int) bool { return isRoot(owner) || !slices.Contains(accounts, strconv.Itoa(owner)) })
}

// closeOpenHooks hands over what root has made since the oldest of these hooks began. Nothing runs any more.
func (c *container) closeOpenHooks(ctx context.Context, files []string) error {
	var nanoseconds int64
	if _, err := fmt.Sscanf(slices.Min(files), openHookPrefix+"%d", &nanoseconds); err != nil {
		return err
	}
	if err := c.handOver(ctx, time.Unix(0, nanoseconds), isRoot); err != nil {
		return err
	}
	_, err := c.script(ctx, root, giveScript+"rm -f "+openHookPrefix+"*", c.giveArguments(c.Agent)...)
	return err
}

// handOver gives the agent's user each file in the mounts that was made since then, and has one of these owners.
// The runner looks, since no tool of an image knows when a file was made. The container's root does the giving.
func (c *container) handOver(ctx context.Context, since time.Time, foreign func(owner int) bool) error {
	tried := map[string]bool{}
	var complaint error
	// A directory that only root could read is looked into once it is the user's.
	for {
		search := newFiles{layout: c.layout, since: since, foreign: foreign}
		search.walkMounts()
		fresh := slices.DeleteFunc(slices.Clone(search.found), func(target string) bool { return tried[target] })
		if len(fresh) == 0 && len(search.found) > 0 && complaint != nil {
			return fmt.Errorf("%w, such as %s: %w", errNotHandedOver, search.found[0], complaint)
		}
		if err := c.chown(ctx, fresh); err != nil {
			complaint = err // It counts only if the file is still there.
		}
		for _, target := range fresh {
			tried[target] = true
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if len(fresh) == 0 || !search.shutOut && complaint == nil {
			return nil
		}
	}
}

// announceRootsFiles is for a container that was removed. Nothing then says whether a hook or somebody else made them, so they stay as they are.
func (c *container) announceRootsFiles(announce func(string)) {
	if !c.RootHooks {
		return
	}
	search := newFiles{layout: c.layout, since: c.Since, foreign: isRoot}
	search.walkMounts()
	if len(search.found) > 0 {
		announce(fmt.Sprintf("The container %s was removed before all that its hooks made could be given to you. "+
			"Root still owns new files in its mounts, such as %s.", c.name, search.found[0]))
	}
}

func isRoot(owner int) bool { return owner == 0 }

// chown follows no link. The paths go in on stdin, as a script, since there can be more than a command line holds.
func (c *container) chown(ctx context.Context, targets []string) error {
	if len(targets) == 0 {
		return nil
	}
	var script strings.Builder
	for batch := range slices.Chunk(targets, 200) {
		script.WriteString(`chown -h "$1"`)
		for _, target := range batch {
			script.WriteString(" '" + strings.ReplaceAll(target, "'", `'\''`) + "'")
		}
		script.WriteString(" || failed=1\n")
	}
	script.WriteString(`exit "${failed:-0}"`)
	_, err := c.client.feed(ctx, strings.NewReader(script.String()), c.scriptCall(root, `exec /bin/sh -s "$1"`, c.Agent)...)
	return err
}
