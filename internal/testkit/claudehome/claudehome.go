// Package claudehome writes the files of a scripted Claude Code, for tests that need its sessions and not its program.
package claudehome

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/local/process"
	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/testkit"
)

// Session is one transcript, and perhaps a process.
type Session struct {
	ID, Log string
	// Entrypoint is how it was started.
	Entrypoint string

	tb      testing.TB
	home    string
	records int
	shell   *exec.Cmd
	input   io.Writer
}

// New names session number n in Claude Code's directory, and writes no record yet.
func New(tb testing.TB, home string, n int) *Session {
	id := fmt.Sprintf("0b5e7a52-6c1d-4f0e-9a3b-%012d", n)
	s := &Session{ID: id, Log: filepath.Join(home, "projects", "-srv-shop", id+".jsonl"), Entrypoint: "cli", tb: tb, home: home}
	testkit.Must(tb, os.MkdirAll(filepath.Dir(s.Log), 0o700))
	return s
}

// Append adds text to the transcript.
func (s *Session) Append(text string) {
	file, err := os.OpenFile(s.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	testkit.Must(s.tb, err)
	defer file.Close()
	_, err = file.WriteString(text)
	testkit.Must(s.tb, err)
}

func (s *Session) record(kind, fields string) *Session {
	s.records++
	s.Append(fmt.Sprintf(`{"type":%q,"uuid":"u%d","sessionId":%q,"cwd":"/srv/shop","gitBranch":"tax","entrypoint":%q,"timestamp":%q,%s}`+"\n",
		kind, s.records, s.ID, s.Entrypoint, time.Now().UTC().Format(time.RFC3339Nano), fields))
	return s
}

func (s *Session) reply(block, stop string) *Session {
	return s.record("assistant", fmt.Sprintf(`"message":{"id":"m%s%d","role":"assistant","content":[%s],"stop_reason":%q}`, s.ID, s.records, block, stop))
}

// Asked starts a turn.
func (s *Session) Asked(text string) *Session {
	return s.record("user", fmt.Sprintf(`"message":{"role":"user","content":%q}`, text))
}

// Says ends a turn.
func (s *Session) Says(text string) *Session {
	return s.reply(fmt.Sprintf(`{"type":"text","text":%q}`, text), "end_turn").record("system", `"subtype":"turn_duration"`)
}

// Calls logs a call of a command.
func (s *Session) Calls(id, command string) *Session {
	return s.reply(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%q}}`, id, command), "tool_use")
}

// Ends logs a call's result. decision is accept or reject, and source is who decided, or "" where the log does not say.
func (s *Session) Ends(id, decision, source string) *Session {
	fields := fmt.Sprintf(`"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"out","is_error":%t}]}`, id, decision == "reject")
	if source != "" {
		fields += fmt.Sprintf(`,"permissionDecision":{"decision":%q,"source":%q}`, decision, source)
	}
	return s.record("user", fields)
}

// Is gives the session a status. The first call starts a shell, which stands for its process.
func (s *Session) Is(status string) *Session {
	if s.shell == nil {
		s.shell = exec.Command("/bin/sh")
		s.shell.Env = []string{"HOME=" + filepath.Dir(s.home)}
		var err error
		s.input, err = s.shell.StdinPipe()
		testkit.Must(s.tb, err)
		testkit.Must(s.tb, s.shell.Start())
		s.tb.Cleanup(s.Kill)
	}
	info, _ := process.Find(s.shell.Process.Pid)
	now := time.Now().UnixMilli()
	entry := fmt.Sprintf(`{"sessionId":%q,"cwd":"/srv/shop","version":"99.0.0","entrypoint":%q,"procStart":%q,"startedAt":%d,"statusUpdatedAt":%[4]d,`+
		`"status":%q,"waitingFor":"permission prompt"}`, s.ID, s.Entrypoint, info.Start, now, status)
	testkit.Must(s.tb, disk.Replace(filepath.Join(s.home, "sessions", strconv.Itoa(s.shell.Process.Pid)+".json"), []byte(entry)))
	return s
}

// Prompts runs the installed hook under the session's process, and waits on a command. It returns the file that takes the hook's verdict.
func (s *Session) Prompts(command string) string {
	hook := gjson.Get(testkit.Read(s.tb, filepath.Join(s.home, "skills", "blaiseboard", "hooks", "hooks.json")), "hooks.PermissionRequest.0.hooks.0.command").Str
	input := testkit.Write(s.tb, "input", fmt.Sprintf(`{"hook_event_name":"PermissionRequest","session_id":%q,"transcript_path":%q,`+
		`"tool_name":"Bash","tool_input":{"command":%q}}`, s.ID, s.Log, command))
	output := testkit.Write(s.tb, "output", "")
	_, err := fmt.Fprintf(s.input, "(exec <'%s' >'%s'; %s) &\n", input, output, hook)
	testkit.Must(s.tb, err)
	s.Is("waiting")
	return output
}

// Kill ends the process, and leaves its file.
func (s *Session) Kill() {
	_ = s.shell.Process.Kill() // It may have been killed before.
	_ = s.shell.Wait()
}
