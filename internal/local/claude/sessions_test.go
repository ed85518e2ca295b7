package claude

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/process"
	"blaiseboard/internal/testkit"
)

func TestTheStatusIsTheAgentsOwnAndNeverAGuess(t *testing.T) {
	r := newRig(t)
	// To open a pipe would block for ever.
	testkit.Must(t, syscall.Mkfifo(filepath.Join(r.home, strings.Replace(r.sessionFile(), "json", "key", 1)), 0o600))
	for _, c := range []struct {
		file fields
		want agent.Status
		why  string
	}{
		{fields{"status": nil}, agent.Alive, "has not said"},
		{fields{"status": "idle"}, agent.Idle, ""},
		{fields{"status": "shell"}, agent.Idle, ""},
		{fields{"status": "busy"}, agent.Working, ""},
		{nil, agent.Waiting, "permission"},
		{fields{"waitingFor": "dialog open"}, agent.Waiting, "may be just a menu"},
		{fields{"status": "dreaming"}, agent.Unknown, `"dreaming"`},
		{fields{"status": 3}, agent.Unknown, `"3"`},
		{fields{"pidDomain": "linux:0:pid:[1]"}, agent.Unknown, "container"},
	} {
		r.says(c.file)
		session := r.live()[0]
		testkit.Equal(t, session.Status, c.want)
		testkit.Contains(t, session.Why, c.why)
		testkit.Equal(t, session.NoAnswer, notConnected)
		testkit.Equal(t, session.Resume, []string{"claude", "--resume", sessionID})
	}
	r.write(r.sessionFile(), `{"sessionId":"`+sessionID+`","status":"idle","cw`)
	testkit.Equal(t, r.live()[0].Status, agent.Unknown)
	for _, id := range []string{"", "../x", "--help", "a b"} {
		r.says(fields{"sessionId": id})
		testkit.Equal(t, len(r.live()), 0)
		testkit.Contains(t, fmt.Sprint(r.Examine(t.Context()).Off), "not understood")
	}
}

func TestTheFileOfAKilledProcessIsNoSession(t *testing.T) {
	r := newRig(t)
	r.says(fields{"procStart": "1", "startedAt": 1})
	testkit.Equal(t, len(r.live()), 0) // Its id now belongs to another.
	r.says(nil)

	changes := make(chan int, 16)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go r.Watch(ctx, func() {
		sessions, _ := r.Live(ctx)
		changes <- len(sessions)
	})
	testkit.Equal(t, <-changes, 1)
	testkit.Must(t, r.shell.Process.Kill())
	testkit.Equal(t, <-changes, 0)
}

func TestASessionInTwoTerminalsIsTheOneThatWaits(t *testing.T) {
	r := newRig(t)
	r.says(nil)
	self, _ := process.Find(os.Getpid())
	idle := fields{"sessionId": sessionID, "procStart": self.Start, "status": "idle", "statusUpdatedAt": time.Now().Add(time.Hour).UnixMilli()}
	r.write(fmt.Sprintf("sessions/%d.json", os.Getpid()), encoded(idle, nil))
	testkit.Equal(t, len(r.live()), 1)
	testkit.Equal(t, r.live()[0].Process, r.shell.Process.Pid)
}

func TestOnlyAnAgentThatOurRunnerDrivesIsUnderIt(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux names a process after the link that started it")
	}
	r := newRig(t)
	r.says(fields{"entrypoint": "sdk-ts"})
	testkit.Equal(t, r.live()[0].UnderRunner, false)
	testkit.Contains(t, r.live()[0].NoAnswer, "not run in a terminal")

	runner := exec.Command(filepath.Join(r.home, "blaise-agent"), "-c", "read line")
	testkit.Must(t, os.Symlink("/bin/sh", runner.Path))
	input, err := runner.StdinPipe()
	testkit.Must(t, err)
	testkit.Must(t, runner.Start())
	defer func() { _, _ = input.Close(), runner.Wait() }()
	info, _ := process.Find(runner.Process.Pid)
	r.says(fields{"procStart": "1"})
	r.write(fmt.Sprintf("sessions/%d.json", runner.Process.Pid), encoded(fields{"sessionId": "ours", "procStart": info.Start, "entrypoint": "sdk-ts"}, nil))
	testkit.Equal(t, r.live()[0].UnderRunner, true)
}

func TestLogsAreThoseOfMainSessionsSinceATime(t *testing.T) {
	r := newRig(t)
	testkit.Equal(t, r.live()[0].Log, "")
	path := r.write("projects/-srv-my-shop/"+sessionID+".jsonl", "{}\n")
	testkit.Equal(t, r.live()[0].Log, path)
	for _, other := range []string{sessionID + "/subagents/agent-1.jsonl", "agent-2.jsonl", "notes.md", "../stray"} {
		r.write("projects/-srv-my-shop/"+other, "{}\n")
	}
	old := r.write("projects/-srv-cut-short-1x2y/old.jsonl", "{}\n")
	testkit.Must(t, os.Chtimes(old, time.Time{}, time.Now().Add(-48*time.Hour)))
	logs, err := r.Logs(time.Now().Add(-24 * time.Hour))
	testkit.Must(t, err)
	testkit.Equal(t, logs, []agent.LogFile{{Session: sessionID, Path: path, Written: modified(path)}})

	r.says(fields{"sessionId": "old"})
	testkit.Equal(t, r.live()[0].Log, old)
}
