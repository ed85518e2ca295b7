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
	State *worktree `json:"state"`
}

// answer has the fields of every answer: to a hook, to inspect and to foretell.
type answer struct {
	Dir     string            `json:"dir,omitempty"`
	Detail  string            `json:"detail,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Mounts  []mount           `json:"mounts,omitempty"`
	Left    string            `json:"left,omitempty"`
	Answers []string          `json:"answers,omitempty"`
	State   *worktree         `json:"state,omitempty"`

	Condition string `json:"condition,omitempty"`
	Note      string `json:"note,omitempty"`

	Removes []string `json:"removes,omitempty"`
	Keeps   []string `json:"keeps,omitempty"`
}

// worktree is one session's.
type worktree struct {
	Dir    string `json:"dir"`
	Branch string `json:"branch"`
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
	if req.Hook == "pause" || req.Hook == "resume" {
		return answer{}, nil // A worktree needs nothing for those.
	}
	w := req.State
	if w == nil {
		repository, err := git("rev-parse", "--show-toplevel")
		if err != nil {
			return answer{}, err
		}
		w = &worktree{filepath.Join(repository+".worktrees", req.SessionID), "blaise/" + req.SessionID}
	}
	switch req.Hook {
	case "start":
		return w.start(cmp.Or(req.With.Base, "HEAD"))
	case "inspect":
		return w.inspect(), nil
	case "foretell":
		return w.foretell()
	}
	return w.teardown()
}

func (w *worktree) inspect() answer {
	if exists(w.Dir) {
		return answer{Condition: "running"}
	}
	return answer{Condition: "lost", Note: "the worktree " + w.Dir + " was removed or moved, and only what was committed is on " + w.Branch}
}

// exists says yes where it cannot tell, so that nothing is taken for lost on a guess.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !os.IsNotExist(err)
}

// git passes git's messages to stderr, which is the session's log. Stdout is for the answer alone.
func git(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", strings.Join(args, " "), err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// git runs git in the worktree. A look must not take a lock that the agent's git then meets.
func (w *worktree) git(args ...string) (string, error) {
	return git(append([]string{"-C", w.Dir, "--no-optional-locks"}, args...)...)
}
