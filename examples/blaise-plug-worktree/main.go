// Command blaise-plug-worktree is an example of an outside plug. It gives each
// session a git worktree and a branch of its own, so that agents do not edit one another's files.
//
//	setup:
//	  - use: blaise:worktree
//	    with: {base: main}
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// request is the part of the runner's request that this plug reads.
type request struct {
	Hook      string `json:"hook"`
	SessionID string `json:"session_id"`
	With      struct {
		// Base is the commit that a session's branch starts from.
		Base string `json:"base"`
	} `json:"with"`
}

type answer struct {
	Dir    string            `json:"dir,omitempty"`
	Detail string            `json:"detail,omitempty"`
	Env    map[string]string `json:"env,omitempty"`
	Mounts []mount           `json:"mounts,omitempty"`
	Left   string            `json:"left,omitempty"`
}

type mount struct {
	Source   string `json:"source"`
	ReadOnly bool   `json:"read_only,omitempty"`
}

func main() {
	var req request
	var ans answer
	err := json.NewDecoder(os.Stdin).Decode(&req)
	if err == nil {
		ans, err = run(req)
	}
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(ans)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(req request) (answer, error) {
	if req.Hook != "start" && req.Hook != "teardown" {
		return answer{}, nil // A worktree needs nothing to pause or to resume.
	}
	repository, err := git("rev-parse", "--show-toplevel")
	if err != nil {
		return answer{}, err
	}
	dir := filepath.Join(repository+".worktrees", req.SessionID)
	if req.Hook == "teardown" {
		return teardown(dir), nil
	}
	return start(dir, "blaise/"+req.SessionID, cmp.Or(req.With.Base, "HEAD"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func start(dir, branch, base string) (answer, error) {
	if !exists(dir) {
		// A container sees no other session's worktree. Without the lock, git there would prune them as gone.
		if _, err := git("worktree", "add", "--lock", "-B", branch, "--", dir, base); err != nil {
			return answer{}, err
		}
	}
	shared, err := git("rev-parse", "--path-format=absolute", "--git-common-dir")
	// A worktree points into the repository's .git by an absolute path, so a container needs that at the same path.
	mounts := []mount{{Source: dir}, {Source: shared}}
	for _, name := range []string{"config", "hooks"} { // These hold commands that git on the host would run.
		if path := filepath.Join(shared, name); exists(path) {
			mounts = append(mounts, mount{Source: path, ReadOnly: true})
		}
	}
	return answer{Dir: dir, Detail: "branch " + branch, Mounts: mounts, Env: gitSettings(dir)}, err
}

// gitSettings gives git in a container what it has on the host: an author, and trust in a worktree that another user owns.
func gitSettings(dir string) map[string]string {
	if os.Getenv("GIT_CONFIG_COUNT") != "" {
		return nil // The operator gives settings this way already.
	}
	settings := [][2]string{{"safe.directory", dir}, {"safe.directory", "/workspace"}}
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

// teardown keeps the branch, and keeps a worktree that has uncommitted work.
func teardown(dir string) answer {
	if !exists(dir) {
		return answer{}
	}
	var left string
	if changes, err := git("-C", dir, "status", "--porcelain"); err == nil && changes != "" {
		left = "uncommitted work is left in " + dir
	} else if removeWorktree(dir) != nil {
		left = "the worktree could not be removed, and is left in " + dir
	}
	if left != "" {
		fmt.Fprintln(os.Stderr, left)
	}
	return answer{Left: left}
}

// removeWorktree does without --force, so git itself refuses to lose work.
func removeWorktree(dir string) error {
	_ = exec.Command("git", "worktree", "unlock", "--", dir).Run() // It fails only where there is no lock.
	_, err := git("worktree", "remove", "--", dir)
	return err
}

// git passes git's messages to stderr, which is the session's log. Stdout is for the answer alone.
func git(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", strings.Join(args[:2], " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}
