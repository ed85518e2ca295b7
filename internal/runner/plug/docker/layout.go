package docker

import (
	"cmp"
	"encoding/csv"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"blaiseboard/internal/runner/plug"
)

const defaultWorkdir = "/workspace"

// layout says what a container shares with its host.
type layout struct {
	// Volume is mounted at Workdir.
	Volume  string       `json:"volume,omitempty"`
	Workdir string       `json:"workdir,omitempty"`
	Mounts  []plug.Mount `json:"mounts,omitempty"`
}

// layoutIn resolves the plug's inputs against the place that the earlier plugs set up, and adds the mounts that they
// asked for.
func (in Inputs) layoutIn(place plug.Place) layout {
	absolute := func(name string) string {
		if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
			name = home + name[1:]
		}
		if filepath.IsAbs(name) {
			return filepath.Clean(name)
		}
		return filepath.Join(place.Dir, name)
	}
	l := layout{Workdir: in.Workdir}
	if in.Volume != "" {
		l.Volume = absolute(in.Volume)
		l.Workdir = cmp.Or(in.Workdir, workdirOf(l.Volume, place.Mounts))
	}
	for _, mount := range slices.Concat(place.Mounts, in.Mounts) {
		mount.Source = absolute(mount.Source)
		mount.Target = path.Clean(cmp.Or(mount.Target, mount.Source))
		if mount.Source == place.Dir {
			l.Workdir = cmp.Or(l.Workdir, mount.Target)
		}
		l.add(mount)
	}
	for _, mount := range place.Mounts {
		if rest, inside := below(place.Dir, mount.Source); inside {
			l.Workdir = cmp.Or(l.Workdir, path.Join(cmp.Or(mount.Target, mount.Source), rest))
		}
	}
	return l
}

// workdirOf leaves a volume where it is if that is inside an earlier plug's mount. A
// subdirectory of a worktree is no repository once it stands alone.
func workdirOf(volume string, earlier []plug.Mount) string {
	for _, mount := range earlier {
		if rest, inside := below(volume, mount.Source); inside && rest != "." {
			return path.Join(cmp.Or(mount.Target, mount.Source), rest)
		}
	}
	return defaultWorkdir
}

// add lets the later of two mounts on one target win, since Docker refuses both.
func (l *layout) add(mount plug.Mount) {
	l.Mounts = slices.DeleteFunc(l.Mounts, func(earlier plug.Mount) bool { return earlier.Target == mount.Target })
	if l.Volume == "" || mount.Target != l.Workdir {
		l.Mounts = append(l.Mounts, mount)
	}
}

// all returns the volume and the mounts.
func (l layout) all() []plug.Mount {
	if l.Volume == "" {
		return l.Mounts
	}
	return append([]plug.Mount{{Source: l.Volume, Target: l.Workdir}}, l.Mounts...)
}

// mountAt returns the mount that a path in the container belongs to.
func (l layout) mountAt(target string) (deepest plug.Mount, found bool) {
	for _, mount := range l.all() {
		if _, inside := below(target, mount.Target); inside && len(mount.Target) > len(deepest.Target) {
			deepest, found = mount, true
		}
	}
	return deepest, found
}

func (l layout) isMounted(target string) bool {
	_, found := l.mountAt(target)
	return found
}

// writableDirs returns the mounts in which the container can make files. It gives their real paths on the host.
func (l layout) writableDirs() (dirs []plug.Mount) {
	for _, mount := range l.all() {
		if info, err := os.Stat(mount.Source); mount.ReadOnly || err == nil && !info.IsDir() {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(mount.Source); err == nil {
			mount.Source = resolved
		}
		dirs = append(dirs, mount)
	}
	return dirs
}

// protect makes a file of the host read-only wherever a mount shows it, and reports whether one does.
func (l *layout) protect(file string) (shown bool) {
	for _, mount := range l.writableDirs() {
		rest, inside := below(file, mount.Source)
		if !inside {
			continue
		}
		shown = true
		// A mount on a link would land where the link leads.
		if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
			l.add(plug.Mount{Source: file, Target: path.Join(mount.Target, rest), ReadOnly: true})
		}
	}
	return shown
}

// makeMountPoints makes what a mount inside another needs in the user's directory. The daemon would make it as root.
func (l layout) makeMountPoints() {
	for _, mount := range l.Mounts {
		outer, nested := l.mountAt(path.Dir(mount.Target))
		source, err := os.Stat(mount.Source)
		if !nested || outer.ReadOnly || err != nil {
			continue
		}
		root, err := os.OpenRoot(outer.Source)
		if err != nil {
			continue // The daemon names the cause, or is on another machine.
		}
		rest, _ := below(mount.Target, outer.Target)
		if source.IsDir() {
			_ = root.MkdirAll(rest, 0o777)
		} else if root.MkdirAll(path.Dir(rest), 0o777) == nil {
			if file, err := root.OpenFile(rest, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666); err == nil {
				_ = file.Close()
			}
		}
		_ = root.Close()
	}
}

// below returns a path's part below a directory, which is "." for the directory itself.
func below(name, dir string) (rest string, inside bool) {
	rest, err := filepath.Rel(dir, name)
	return rest, err == nil && filepath.IsLocal(rest)
}

// mountArgument is the value of --mount, which is a line of CSV. Unlike --volume, it refuses a source that is missing.
func mountArgument(mount plug.Mount) string {
	fields := []string{"type=bind", "source=" + mount.Source, "target=" + mount.Target}
	if mount.ReadOnly {
		fields = append(fields, "readonly")
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields})
	return strings.TrimSuffix(line.String(), "\n")
}
