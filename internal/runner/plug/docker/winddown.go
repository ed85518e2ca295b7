package docker

import (
	"context"
	"strings"
)

// othersFunction defines others, which lists the processes that hooks and the agent started.
// The container's own are in session 1, and every docker exec is a session of its own.
const othersFunction = `
others() {
	read -r stat </proc/self/stat; set -- ${stat##*) }; own=$4
	for dir in /proc/[0-9]*; do
		read -r stat 2>/dev/null <"$dir/stat" || continue
		set -- ${stat##*) }
		[ "$1" = Z ] || [ "$4" = 1 ] || [ "$4" = "$own" ] || echo "${dir#/proc/}"
	done
}
`

// windDownScript gives those processes ten seconds to stop, and then lists the hooks that are still open.
// docker stop signals only the container's first process, and kills the rest the moment that it exits.
const windDownScript = othersFunction + `
left=$(others) tenths=0
[ -z "$left" ] || kill -TERM $left 2>/dev/null
while [ -n "$left" ] && [ "$tenths" -lt 100 ]; do
	if sleep 0.1 2>/dev/null; then tenths=$((tenths + 1)); else sleep 1; tenths=$((tenths + 10)); fi
	left=$(others)
done
[ -z "$left" ] || kill -KILL $left 2>/dev/null
for file in ` + openHookPrefix + `*; do [ ! -e "$file" ] || echo "$file"; done`

// windDown ends whatever runs in the container, and hands over what root has left in the mounts.
func (c *container) windDown(ctx context.Context, found status) error {
	if err := c.makeRun(ctx, found); err != nil {
		return err
	}
	open, err := c.script(ctx, root, windDownScript)
	if err != nil || open == "" {
		return err
	}
	return c.closeOpenHooks(ctx, strings.Fields(open))
}
