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
	Dir    string `json:"dir,omitempty"`
	Detail string `json:"detail,omitempty"`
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
	dir, branch := filepath.Join(repository+".worktrees", req.SessionID), "blaise/"+req.SessionID
	_, missing := os.Stat(dir)
	switch {
	case req.Hook == "start" && missing != nil:
		_, err = git("worktree", "add", "-B", branch, "--", dir, cmp.Or(req.With.Base, "HEAD"))
	case req.Hook == "teardown" && missing == nil:
		// Without --force, git keeps a worktree that has uncommitted work. The branch always stays.
		_, err = git("worktree", "remove", "--", dir)
	}
	return answer{Dir: dir, Detail: "branch " + branch}, err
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
