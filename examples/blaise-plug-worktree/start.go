package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

func (w *worktree) start(base string) (answer, error) {
	shared, unlock, err := lockRepository()
	if err != nil {
		return answer{}, err
	}
	defer unlock()
	if !exists(w.Dir) {
		if err := w.add(base); err != nil {
			return answer{}, err
		}
	}
	// A runner in a subdirectory gives its sessions the same one, even if git tracks nothing there.
	subdirectory, err := git("rev-parse", "--show-prefix")
	if err != nil {
		return answer{}, err
	}
	dir := filepath.Join(w.Dir, subdirectory)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return answer{}, err
	}
	mounts, err := w.containerMounts(shared)
	return answer{Dir: dir, Detail: "branch " + w.Branch, Mounts: mounts, Env: w.gitSettings(), Answers: []string{"inspect", "foretell"}, State: w}, err
}

// lockRepository makes sessions take turns, since git fails at a worktree that another git has half made. It returns the repository's .git.
func lockRepository() (shared string, unlock func(), err error) {
	if shared, err = git("rev-parse", "--path-format=absolute", "--git-common-dir"); err != nil {
		return "", nil, err
	}
	dir, err := os.Open(shared)
	if err != nil {
		return "", nil, err
	}
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX) // A file system with no locks still serves one session at a time.
	return shared, func() { _ = dir.Close() }, nil
}

// add locks the worktree, so that no git prunes it as gone because it cannot see it.
func (w *worktree) add(base string) error {
	// A session whose worktree was lost goes on from its own commits.
	if exec.Command("git", "show-ref", "--quiet", "--verify", "refs/heads/"+w.Branch).Run() == nil {
		w.forget()
		_, err := git("worktree", "add", "--lock", "--", w.Dir, w.Branch)
		return err
	}
	// With an upstream, a push from the session could land on the base.
	_, err := git("worktree", "add", "--lock", "--no-track", "-b", w.Branch, "--", w.Dir, base)
	return err
}

// forget drops git's record of a worktree that is gone. It fails only where there is none.
func (w *worktree) forget() {
	_ = exec.Command("git", "worktree", "remove", "--force", "--force", "--", w.Dir).Run()
}
