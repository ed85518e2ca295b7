// Package hide is the plug blaise:hide, which puts the product's own files out of the reach of what follows it.
//
// It uses a user namespace, in which an agent's own sandbox still starts and sudo does not. Nothing that an
// ordinary user can do keeps both, which is why it is a plug and not the default.
package hide

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/yamlfile"
)

// script runs as root of a new namespace. Its arguments are the user and the group to become, pairs of
// an action and a path, "--" and the command. The second namespace locks the mounts, even against root.
const script = `
user=$1 group=$2 here=$(pwd -P); shift 2
while [ "$1" != -- ]; do
	case $1 in
	pin) [ ! -d "$2" ] || mount --rbind "$2" "$2" ;;
	keep) [ ! -f "$2" ] || mount --bind -o ro "$2" "$2" ;;
	hide)
		if [ -f "$2" ]; then mount --bind /dev/null "$2"
		else
			mkdir -p -m 700 "$2" && mount -t tmpfs -o size=16m,mode=700 hidden "$2" || exit
			case $here in "$2"/*) mkdir -p "$here" && mount --no-canonicalize --rbind /proc/self/cwd "$here" ;; esac
		fi ;;
	esac || exit
	shift 2
done
shift
cd "$here" && exec unshare --map-user="$user" --map-group="$group" --mount -- "$@"`

// Plug hides the product's own files, and any more that its inputs name.
type Plug struct {
	Paths []string `json:"paths,omitempty"`
}

// Parse reads the plug's inputs.
func Parse(with *yaml.Node, what string) (p Plug, err error) {
	readPaths := func(list *yaml.Node, what string) error {
		if list.Decode(&p.Paths) != nil || slices.ContainsFunc(p.Paths, func(path string) bool { return !filepath.IsAbs(path) }) {
			return yamlfile.At(list, "%s must be a list of absolute paths", what)
		}
		return nil
	}
	err = yamlfile.Fields{"paths": readPaths}.Read(with, what)
	return p, err
}

// Run implements plug.Plug. It tries the wrapper at once, so that no agent starts where it does not work.
func (p Plug) Run(ctx context.Context, call plug.Call) (plug.Effect, error) {
	if call.Hook != lifecycle.Start && call.Hook != lifecycle.Resume {
		return plug.Effect{}, plug.ErrNoHook
	}
	wrap := slices.Concat(
		[]string{"unshare", "--map-root-user", "--mount", "/bin/sh", "-c", script, "sh", strconv.Itoa(os.Getuid()), strconv.Itoa(os.Getgid())},
		p.actions(call.Place.Own), []string{"--"})
	if err := call.HookPlace().Run(ctx, plug.Command{Args: append(slices.Clone(wrap), "true")}); err != nil {
		return plug.Effect{}, fmt.Errorf("this needs Linux, user namespaces for ordinary users, and unshare from util-linux 2.35 or later: %w", err)
	}
	return plug.Effect{Wrap: wrap, Detail: "blaiseboard's own files are hidden"}, nil
}

// actions first makes a mount of each directory above a hidden path. A mount
// cannot be renamed, so no agent can move the path away and put its own there.
func (p Plug) actions(own plug.OwnFiles) []string {
	var above, actions []string
	for _, path := range slices.Concat(own.Private, p.Paths) {
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // The wrapper fails where this does.
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		for dir := filepath.Dir(path); filepath.Dir(dir) != "/"; dir = filepath.Dir(dir) {
			above = append(above, dir)
		}
		actions = append(actions, "hide", path)
	}
	slices.Sort(above)
	var pins []string
	for _, dir := range slices.Compact(above) {
		pins = append(pins, "pin", dir)
	}
	return slices.Concat(pins, []string{"keep", own.Config}, actions)
}
