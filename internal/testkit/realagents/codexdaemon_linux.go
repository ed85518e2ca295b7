package realagents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"
)

// KillCodexDaemon kills the daemon of a test's home, which outlives its terminals. It spares any program from outside that home.
func KillCodexDaemon(home string) {
	for _, name := range []string{"daemon-updater.pid", "daemon.pid"} {
		record, _ := os.ReadFile(filepath.Join(home, ".codex", "app-server-daemon", name))
		pid := int(gjson.GetBytes(record, "pid").Int())
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		if pid > 0 && strings.HasPrefix(program, home) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
