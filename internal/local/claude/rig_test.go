package claude

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/claude/hook"
	"blaiseboard/internal/local/process"
	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// The test program is also the hook, and a command that tries to allow a call.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == hook.Command:
		hook.Run(os.Args[2:], os.Stdin, os.Stdout)
	case len(os.Args) == 5 && os.Args[1] == "allow":
		fmt.Println(New(Config{Home: os.Args[2], State: os.Args[3]}).Answer(context.Background(), sessionID, os.Args[4], allow))
	default:
		testkit.Main(m)
	}
}

const sessionID = "0b5e7a52-6c1d-4f0e-9a3b-52d1c7e8f901"

var allow = agent.Answer{Verdict: model.Allow}

type fields = map[string]any

// rig has a shell that stands for Claude Code: it runs the plugin's command line, and the test writes its status.
type rig struct {
	*Agent
	t           *testing.T
	home, state string
	shell       *exec.Cmd
	commands    *os.File
	runs        int
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	root := t.TempDir()
	r := &rig{t: t, home: filepath.Join(root, "it's $HOME"), state: filepath.Join(root, "state"), shell: exec.Command("/bin/sh")}
	r.Agent = New(Config{Home: r.home, State: r.state, Program: testkit.Write(t, "program", "#!/bin/sh\nexec '"+os.Args[0]+`' "$@"`)})
	input, commands, err := os.Pipe()
	testkit.Must(t, err)
	defer input.Close()
	r.shell.Stdin, r.shell.Env, r.commands = input, []string{"HOME=" + root, "GORACE=atexit_sleep_ms=0"}, commands
	testkit.Must(t, r.shell.Start())
	t.Cleanup(func() {
		_, _ = commands.WriteString("wait\n")
		_, _ = r.Disconnect(), commands.Close()
		_ = r.shell.Wait()
	})
	r.says(fields{"status": "idle"})
	return r
}

func connected(t *testing.T) *rig {
	r := newRig(t)
	testkit.Must(t, r.Connect())
	return r
}

func (r *rig) write(name, content string) string {
	path := filepath.Join(r.home, name)
	testkit.Must(r.t, disk.Replace(path, []byte(content)))
	return path
}

func encoded(usual, changes fields) string {
	maps.Copy(usual, changes)
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(usual)
	return text.String()
}

func (r *rig) sessionFile() string { return fmt.Sprintf("sessions/%d.json", r.shell.Process.Pid) }

func (r *rig) says(changes fields) {
	info, _ := process.Find(r.shell.Process.Pid)
	now := time.Now().UnixMilli()
	r.write(r.sessionFile(), encoded(fields{
		"sessionId": sessionID, "cwd": "/srv/my.shop", "version": "2.1.0", "entrypoint": "cli", "procStart": info.Start,
		"startedAt": now, "statusUpdatedAt": now, "status": "waiting", "waitingFor": "permission prompt",
	}, changes))
}

// run runs a command line under the agent. The result waits for its end, and returns all that it wrote.
func (r *rig) run(line string) func() string {
	r.runs++
	out := filepath.Join(r.home, fmt.Sprint("out", r.runs))
	script := r.write(fmt.Sprint("script", r.runs), line)
	_, err := fmt.Fprintf(r.commands, "(/bin/sh %s; echo \"exit $?\") >%s 2>&1 &\n", quoted(script), quoted(out))
	testkit.Must(r.t, err)
	return func() (text string) {
		r.t.Helper()
		testkit.Eventually(r.t, "it exits with 0", func() (ended bool) {
			content, _ := os.ReadFile(out)
			text, ended = strings.CutSuffix(string(content), "exit 0\n")
			return ended
		})
		return text
	}
}

func (r *rig) hookWith(stdin string) func() string {
	line := gjson.GetBytes(r.hooksFile(), "hooks.PermissionRequest.0.hooks.0.command").Str
	return r.run("exec <" + quoted(r.write(fmt.Sprint("stdin", r.runs), stdin)) + "\n" + line)
}

func (r *rig) asks(changes fields) func() string {
	return r.hookWith(encoded(fields{
		"hook_event_name": "PermissionRequest", "session_id": sessionID, "transcript_path": filepath.Join(r.home, "log.jsonl"),
		"tool_name": "Bash", "tool_input": fields{"command": "make && make install"},
	}, changes))
}

func (r *rig) live() []agent.Session {
	sessions, err := r.Live(r.t.Context())
	testkit.Must(r.t, err)
	return sessions
}

func (r *rig) waits(count int) (waits []agent.Wait) {
	r.t.Helper()
	testkit.Eventually(r.t, fmt.Sprint(count, " calls wait"), func() bool {
		waits = r.live()[0].Waits
		return len(waits) == count
	})
	return waits
}

func (r *rig) answer(wait agent.Wait, answer agent.Answer) error {
	return r.Answer(r.t.Context(), sessionID, wait.ID, answer)
}

func isClosed(err error) bool { return errors.Is(err, agent.ErrClosed) }

func decisionIn(output string) string { return gjson.Get(output, "hookSpecificOutput.decision").Raw }

// outside runs a command line that is not under the agent.
func outside(t *testing.T, line string, variables ...string) string {
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, variables...)
	out, err := testkit.Output(cmd)
	testkit.Must(t, err)
	return out
}
