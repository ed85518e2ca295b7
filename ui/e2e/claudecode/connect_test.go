//go:build unix

package claudecode

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/ui/internal/termtest"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestConnectSaysWhatItWillDoAndAsks(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(testkit.Binary(t, "blaiseboard/cmd/blaiseboard"), args...)
		cmd.Env = []string{"HOME=" + home, "CLAUDE_CONFIG_DIR=" + elsewhere}
		return cmd
	}
	run := func(code int, args ...string) string {
		cmd := command(args...)
		out, _ := cmd.CombinedOutput()
		testkit.Equal(t, cmd.ProcessState.ExitCode(), code)
		return string(out)
	}
	answer := func(reply string, code int) {
		terminal := termtest.Start(t, command("connect", "claude"), 80, 24)
		terminal.Wrote("[y/N]")
		terminal.Send(reply + termtest.Enter)
		testkit.Equal(t, terminal.Exit(), code)
	}
	plugin := filepath.Join(elsewhere, "skills", "blaiseboard")
	installed := func() bool {
		_, err := os.Stat(plugin)
		return err == nil
	}

	testkit.Contains(t, run(2, "connect", "cursor"), "claude or codex")
	testkit.Contains(t, run(2, "connect", "claude"), plugin, "--yes")
	answer("", 1)
	testkit.Equal(t, installed(), false)
	answer("y", 0)
	testkit.Equal(t, installed(), true)
	run(0, "disconnect", "claude")
	testkit.Equal(t, installed(), false)
	testkit.Contains(t, run(0, "connect", "codex", "--yes"), "second client", "disconnect codex")
	run(0, "disconnect", "codex")
}
