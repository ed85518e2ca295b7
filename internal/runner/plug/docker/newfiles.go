package docker

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/sys/disk"
)

// newFiles searches mounts on the host, for what was made since some time by a foreign owner.
type newFiles struct {
	layout  layout
	since   time.Time
	foreign func(owner int) bool
	// found holds paths in the container.
	found []string
	// shutOut is set where a directory could not be read.
	shutOut bool
}

func (n *newFiles) walkMounts() {
	for _, mount := range n.layout.writableDirs() {
		n.walk(mount, ".")
	}
}

func (n *newFiles) walk(mount plug.Mount, dir string) {
	entries, err := os.ReadDir(filepath.Join(mount.Source, dir))
	n.shutOut = n.shutOut || err != nil
	parent, _ := disk.BirthOf(filepath.Join(mount.Source, dir))
	hasNews := !parent.Changed.Before(n.since)
	for _, entry := range entries {
		if !hasNews && !entry.IsDir() {
			continue
		}
		name := path.Join(dir, entry.Name())
		target := path.Join(mount.Target, name)
		if slices.ContainsFunc(n.layout.Mounts, func(other plug.Mount) bool { return other.Target == target }) {
			continue // The container sees another mount there.
		}
		if hasNews {
			file, err := disk.BirthOf(filepath.Join(mount.Source, name))
			n.shutOut = n.shutOut || err != nil
			if err == nil && !file.Born.Before(n.since) && n.foreign(file.Owner) {
				n.found = append(n.found, target)
			}
		}
		if entry.IsDir() {
			n.walk(mount, name)
		}
	}
}
