package docker

import (
	"cmp"
	"encoding/csv"
	"path/filepath"
	"slices"
	"strings"

	"blaiseboard/internal/runner/plug"
)

// layout is what a container was made with, so that one made from its snapshot is the same.
type layout struct {
	Volume  string       `json:"volume,omitempty"`
	Workdir string       `json:"workdir,omitempty"`
	Mounts  []plug.Mount `json:"mounts,omitempty"`
}

// layoutIn resolves the plug's inputs against the place that the earlier plugs set up, and adds the mounts that they
// asked for.
func (p Plug) layoutIn(place plug.Place) layout {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(place.Dir, path)
	}
	l := layout{Workdir: p.Workdir}
	if p.Volume != "" {
		l.Volume = absolute(p.Volume)
		l.Workdir = cmp.Or(p.Workdir, defaultWorkdir)
	}
	for _, mount := range slices.Concat(place.Mounts, p.Mounts) {
		mount.Source = absolute(mount.Source)
		mount.Target = cmp.Or(mount.Target, mount.Source)
		if mount.Source == place.Dir {
			l.Workdir = cmp.Or(l.Workdir, mount.Target)
		}
		// Docker refuses two mounts on one target, so the later one wins.
		l.Mounts = slices.DeleteFunc(l.Mounts, func(earlier plug.Mount) bool { return earlier.Target == mount.Target })
		if l.Volume == "" || mount.Target != l.Workdir {
			l.Mounts = append(l.Mounts, mount)
		}
	}
	return l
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
