package claude

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/local/claude/hook"
	"blaiseboard/internal/local/process"
	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/testkit"
)

// BenchmarkHook gives the medians of the time from the real hook's start to its offer, and of its memory a second later.
func BenchmarkHook(b *testing.B) {
	home, state := b.TempDir(), b.TempDir()
	board := New(Config{Home: home, State: state, Program: testkit.Binary(b, "blaiseboard/cmd/blaiseboard")})
	testkit.Must(b, board.Connect())
	self, _ := process.Find(os.Getpid())
	status := encoded(fields{"sessionId": sessionID, "procStart": self.Start, "entrypoint": "cli", "status": "waiting"}, nil)
	testkit.Must(b, disk.Replace(filepath.Join(home, "sessions", fmt.Sprint(os.Getpid(), ".json")), []byte(status)))
	call := encoded(fields{"hook_event_name": "PermissionRequest", "session_id": sessionID, "tool_name": "Bash", "tool_input": fields{"command": "make"}}, nil)

	samples := map[string][]float64{}
	for b.Loop() {
		cmd := exec.Command(board.folder.Program(), hook.Command, home, state)
		cmd.Stdin, cmd.Env = strings.NewReader(call), []string{"HOME=" + home}
		began := time.Now()
		testkit.Must(b, cmd.Start())
		testkit.Eventually(b, "the call is offered", func() bool { return len(board.hooks.Offers(b.Context())) == 1 })
		samples["start-ms"] = append(samples["start-ms"], time.Since(began).Seconds()*1000)
		samples["start-cpu-ms"] = append(samples["start-cpu-ms"], cpuMilliseconds(cmd.Process.Pid))
		time.Sleep(time.Second)
		for line := range strings.Lines(testkit.Read(b, fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))) {
			for format, unit := range map[string]string{"VmRSS: %f": "resident-MB", "RssAnon: %f": "own-MB"} {
				var kilobytes float64
				if _, err := fmt.Sscanf(line, format, &kilobytes); err == nil {
					samples[unit] = append(samples[unit], kilobytes/1024)
				}
			}
		}
		testkit.Must(b, cmd.Process.Signal(syscall.SIGTERM))
		testkit.Must(b, cmd.Wait())
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range samples {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

// cpuMilliseconds is how long the threads of a process have run, which a busy machine does not stretch.
func cpuMilliseconds(pid int) (total float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threads {
		var nanoseconds float64
		content, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(content), &nanoseconds)
		total += nanoseconds / 1e6
	}
	return total
}
