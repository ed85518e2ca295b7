package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

type mount struct {
	Source   string `json:"source"`
	Target   string `json:"target,omitempty"`
	ReadOnly bool   `json:"read_only,omitempty"`
}

// hostView is where a container sees the real .git, inside its own.
const hostView = "host"

// containerMounts gives a container the worktree, and a .git of its own at the path that the worktree points to.
// The real .git holds commands that the user's git runs, and a read-only mount on its config would fall
// off as soon as git replaced that file. So only the directories with history are shared for writing.
func (w *worktree) containerMounts(shared string) ([]mount, error) {
	admin, err := w.git("rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	private := filepath.Join(admin, "blaise-container") // It goes with the worktree.
	mounts := []mount{
		{Source: w.Dir},
		{Source: private, Target: shared},
		{Source: filepath.Join(private, "config"), Target: filepath.Join(shared, "config"), ReadOnly: true},
		{Source: shared, Target: filepath.Join(shared, hostView), ReadOnly: true},
		{Source: filepath.Dir(admin), ReadOnly: true},
		{Source: admin},
		// These two tell the user's git where the repository is.
		{Source: filepath.Join(w.Dir, ".git"), ReadOnly: true},
		{Source: filepath.Join(admin, "commondir"), ReadOnly: true},
	}
	for _, name := range []string{"objects", "refs", "reftable", "logs", "lfs", "rr-cache"} {
		if dir := filepath.Join(shared, name); exists(dir) {
			mounts = append(mounts, mount{Source: dir})
		}
	}
	// The user's git reads this too, in a repository that has turned it on.
	if own := filepath.Join(admin, "config.worktree"); exists(own) || os.WriteFile(own, nil, 0o666) == nil {
		mounts = append(mounts, mount{Source: own, ReadOnly: true})
	}
	return mounts, makePrivateGit(private, shared)
}

// makePrivateGit makes a .git with a copy of the config, and links to what the container may only read.
func makePrivateGit(private, shared string) error {
	if err := errors.Join(os.RemoveAll(private), os.Mkdir(private, 0o777)); err != nil {
		return err
	}
	var errs []error
	for _, name := range []string{"config", "HEAD"} {
		data, err := os.ReadFile(filepath.Join(shared, name))
		errs = append(errs, err, os.WriteFile(filepath.Join(private, name), data, 0o666))
	}
	for _, name := range []string{"hooks", "info", "index", "modules", "shallow"} {
		errs = append(errs, os.Symlink(filepath.Join(hostView, name), filepath.Join(private, name)))
	}
	return errors.Join(append(errs, linkPackedRefs(private))...)
}

// linkPackedRefs lets a container read the packed refs as they are now, and lock them, but never write them.
// Git takes that lock to delete any ref, as every rebase does. It puts the lock beside the file, and follows
// five links to find that, so a longer chain keeps the lock here. A directory in place of git's temporary
// file makes a rewrite fail, which would move the user's branches into a file that only the container sees.
func linkPackedRefs(private string) error {
	const links = 8
	var errs []error
	name := "packed-refs"
	for i := range links {
		next := fmt.Sprint("packed-refs-link", i)
		if i == links-1 {
			next = filepath.Join(hostView, "packed-refs")
		}
		link := filepath.Join(private, name)
		errs = append(errs, os.Symlink(next, link), os.Mkdir(link+".new", 0o777))
		name = next
	}
	return errors.Join(errs...)
}

// gitSettings gives git in a container what it has on the host: an author, and trust in a worktree that another user owns.
func (w *worktree) gitSettings() map[string]string {
	if os.Getenv("GIT_CONFIG_COUNT") != "" {
		return nil // The operator gives settings this way already.
	}
	settings := [][2]string{{"safe.directory", w.Dir}, {"safe.directory", "/workspace"}}
	for _, key := range []string{"user.name", "user.email"} {
		if value, err := git("config", "--get", key); err == nil {
			settings = append(settings, [2]string{key, value})
		}
	}
	env := map[string]string{"GIT_CONFIG_COUNT": strconv.Itoa(len(settings))}
	for i, setting := range settings {
		env[fmt.Sprint("GIT_CONFIG_KEY_", i)] = setting[0]
		env[fmt.Sprint("GIT_CONFIG_VALUE_", i)] = setting[1]
	}
	return env
}
