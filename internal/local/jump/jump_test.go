//go:build linux || darwin

package jump

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

// rig is a tmux server in a folder of the test's own, which is also the only place where servers are looked for.
type rig struct {
	*testing.T
	folder string
}

func newRig(t *testing.T) rig {
	_, missing := exec.LookPath("tmux")
	testkit.Need(t, "tmux", missing)
	folder, err := os.MkdirTemp("", "tmux") // A test's own directory is too long for a socket's path.
	testkit.Must(t, err)
	t.Setenv("TMUX_TMPDIR", folder)
	t.Setenv("TMUX", "")
	t.Setenv("TMUX_PANE", "")
	t.Setenv("HOME", folder)
	r := rig{t, folder}
	t.Cleanup(func() {
		_ = r.command("kill-server").Run()
		_ = os.RemoveAll(folder)
	})
	r.tmux("new-session", "-d", "-s", "board", "cat", "-")
	return r
}

func (r rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-f", os.DevNull, "-L", "named"}, args...)...)
	cmd.Env = []string{"HOME=" + r.folder, "TMUX_TMPDIR=" + r.folder, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/sh"}
	return cmd
}

func (r rig) tmux(args ...string) string {
	r.Helper()
	out, err := testkit.Output(r.command(args...))
	testkit.Must(r, err)
	return strings.TrimSpace(out)
}

// agent starts a process two levels under a pane, which is neither its window's active one nor in the session's current window.
func (r rig) agent(session string) (pid int, pane string) {
	file := filepath.Join(r.folder, "pid")
	window := r.tmux("new-window", "-d", "-P", "-F", "#{window_id}", "-t", session+":", "cat", "-")
	pane = r.tmux("split-window", "-d", "-P", "-F", "#{pane_id}", "-t", window, "sh", "-c", `sh -c 'echo $$ >"$0"; exec cat' "$0"; true`, file)
	testkit.Eventually(r, "the process has started", func() bool {
		text, _ := os.ReadFile(file)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	testkit.Must(r, os.Remove(file))
	return pid, pane
}

func TestAJumpSwitchesTheBoardsOwnClientToThePane(t *testing.T) {
	r := newRig(t)
	t.Setenv("TMUX", r.tmux("display-message", "-p", "#{socket_path},#{pid},0"))
	t.Setenv("TMUX_PANE", r.tmux("display-message", "-p", "#{pane_id}"))
	client := r.command("-C", "attach", "-t", "board")
	keyboard, err := client.StdinPipe()
	testkit.Must(t, err)
	testkit.Must(t, client.Start())
	defer func() { _, _ = keyboard.Close(), client.Wait() }()
	shown := func() string { return r.tmux("list-clients", "-F", "#{pane_id}") }
	testkit.Eventually(t, "the client is attached", func() bool { return shown() != "" })

	const oddName = "a b; kill-server"
	r.tmux("new-session", "-d", "-s", oddName, "cat", "-")
	for _, session := range []string{"board", oddName} {
		pid, pane := r.agent(session)
		arrived, where, err := To(t.Context(), pid)
		testkit.Must(t, err)
		testkit.Equal(t, fmt.Sprint(arrived, where), "true")
		testkit.Equal(t, shown(), pane)
	}
}

func TestAPaneOfAnotherServerIsSelectedAndNamed(t *testing.T) {
	r := newRig(t)
	pid, pane := r.agent("board")
	arrived, where, err := To(t.Context(), pid)
	testkit.Must(t, err)
	testkit.Equal(t, arrived, false)
	testkit.Contains(t, where, "board:1.1", "named attach -t "+pane)
	testkit.Equal(t, r.tmux("display-message", "-p", "-t", "board:", "#{pane_id}"), pane)
}

func TestAProcessInNoPaneIsDescribedUntilItEnds(t *testing.T) {
	newRig(t)
	sleeper := exec.Command("sleep", "600")
	testkit.Must(t, sleeper.Start())
	arrived, where, err := To(t.Context(), sleeper.Process.Pid)
	_, _ = sleeper.Process.Kill(), sleeper.Wait()
	testkit.Must(t, err)
	testkit.Equal(t, arrived, false)
	testkit.Contains(t, where, fmt.Sprint("It is process ", sleeper.Process.Pid))
	_, _, err = To(t.Context(), sleeper.Process.Pid)
	testkit.Contains(t, fmt.Sprint(err), "has ended")
}
