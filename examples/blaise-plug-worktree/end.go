package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// cacheNames are the ignored directories that a tool rebuilds. Names such as build and dist are not here: they can hold anything.
var cacheNames = []string{
	"node_modules", "__pycache__", ".venv", ".tox", ".pytest_cache", ".mypy_cache", ".ruff_cache",
	".gradle", ".next", ".nuxt", ".turbo", ".parcel-cache",
}

// contents is what a worktree holds that its branch does not.
type contents struct {
	changed, ignored, caches []string
	// submodules have repositories of their own, which go with the worktree.
	submodules []string
	// stray is the commit of a detached HEAD that no branch or tag leads to.
	stray string
}

// look overrides each setting that can hide a file from git status.
func (w *worktree) look() (found contents, err error) {
	status, err := w.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=none")
	if err != nil {
		return found, err
	}
	for entry := range strings.SplitSeq(status, "\x00") {
		switch name, ignored := strings.CutPrefix(entry, "!! "); {
		case entry == "":
		case !ignored:
			found.changed = append(found.changed, entry[len("XY "):])
		case w.isCache(name):
			found.caches = append(found.caches, name)
		default:
			found.ignored = append(found.ignored, name)
		}
	}
	if err := w.lookInIndex(&found); err != nil {
		return found, err
	}
	found.stray, err = w.git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--not", "--branches", "--tags", "--remotes")
	return found, err
}

// isCache also knows the tag by which cargo and others mark theirs.
func (w *worktree) isCache(name string) bool {
	inCache := slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool { return slices.Contains(cacheNames, dir) })
	return inCache || strings.HasSuffix(name, "/") && exists(filepath.Join(w.Dir, name, "CACHEDIR.TAG"))
}

// lookInIndex adds the submodules that are checked out, and the changed files that git was told to overlook.
func (w *worktree) lookInIndex(found *contents) error {
	const submoduleMode, ordinaryTag = " 160000 ", "H "
	files, err := w.git("ls-files", "-z", "-v", "--stage")
	for entry := range strings.SplitSeq(files, "\x00") {
		switch about, name, _ := strings.Cut(entry, "\t"); {
		case strings.Contains(about, submoduleMode):
			if inside, _ := os.ReadDir(filepath.Join(w.Dir, name)); len(inside) > 0 {
				found.submodules = append(found.submodules, name)
			}
		case name != "" && !strings.HasPrefix(about, ordinaryTag) && exists(filepath.Join(w.Dir, name)):
			if now, err := w.git("hash-object", "--", name); err != nil || !strings.Contains(about, now) {
				found.changed = append(found.changed, name)
			}
		}
	}
	return err
}

// work says why the worktree must stay, or is empty.
func (c contents) work(dir string) string {
	switch {
	case len(c.changed) > 0:
		return "uncommitted work is left in " + dir
	case len(c.ignored) > 0:
		return fmt.Sprintf("files that git ignores (%s) are left in %s", someOf(c.ignored), dir)
	case len(c.submodules) > 0:
		return "submodules, whose commits may be nowhere else, are left in " + dir
	}
	return ""
}

func someOf(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func (w *worktree) strayBranch(commit string) string {
	return fmt.Sprintf("%s-detached-%.7s", w.Branch, commit)
}

func (w *worktree) foretell() (answer, error) {
	ans := answer{Keeps: []string{"the branch " + w.Branch}}
	if !exists(w.Dir) {
		return ans, nil
	}
	found, err := w.look()
	if found.stray != "" {
		ans.Keeps = append(ans.Keeps, "the commits of its detached HEAD, on a branch "+w.strayBranch(found.stray))
	}
	switch {
	case found.work(w.Dir) != "":
		ans.Keeps = append(ans.Keeps, fmt.Sprintf("the worktree %s, which holds %s", w.Dir, someOf(slices.Concat(found.changed, found.ignored, found.submodules))))
	case len(found.caches) > 0:
		ans.Removes = []string{fmt.Sprintf("the worktree %s, with caches that can be rebuilt: %s", w.Dir, someOf(found.caches))}
	default:
		ans.Removes = []string{"the worktree " + w.Dir + ", in which everything is committed"}
	}
	return ans, err
}

// teardown keeps the branch, and keeps a worktree that has anything in it but commits and caches.
func (w *worktree) teardown() (answer, error) {
	_, unlock, err := lockRepository()
	if err != nil {
		return answer{}, err
	}
	defer unlock()
	if !exists(w.Dir) {
		w.forget()
		return answer{}, nil
	}
	found, err := w.look()
	if err != nil {
		return answer{}, err
	}
	var kept []string
	if found.stray != "" {
		if _, err := git("branch", "--no-track", w.strayBranch(found.stray), found.stray); err != nil {
			return answer{}, err
		}
		kept = append(kept, "the commits of a detached HEAD are on the branch "+w.strayBranch(found.stray))
	}
	if work := found.work(w.Dir); work != "" {
		kept = append(kept, work)
	} else if err := w.remove(); err != nil {
		return answer{}, fmt.Errorf("the worktree %s could not be removed: %w", w.Dir, err)
	}
	left := strings.Join(kept, "; ")
	if left != "" {
		fmt.Fprintln(os.Stderr, left)
	}
	return answer{Left: left}, nil
}

// remove does without --force, so git itself refuses to lose work.
func (w *worktree) remove() error {
	_ = exec.Command("git", "worktree", "unlock", "--", w.Dir).Run() // It fails only where there is no lock.
	if _, err := git("worktree", "remove", "--", w.Dir); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(w.Dir)) // It goes with its last worktree.
	return nil
}
