package acpclient_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/acpclient"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/host"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// TestMain doubles as the stand-in agent, which plays one script and logs what it is sent.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "stand-in" {
		standIn(os.Args[2])
		return
	}
	testkit.Main(m)
}

// A script has a line for each message: "<" and one to wait for, or ">" and one to send.
// "!kill" makes the process die by SIGKILL once its input closes, "!die" at once, and "!hang" never answer.
// "!await" waits until the test releases it. After "!mute", a request to set something gets no answer.
func standIn(path string) {
	script, _ := os.ReadFile(path)
	heard, _ := os.OpenFile("heard", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	_ = os.WriteFile("pid", fmt.Append(nil, os.Getpid()), 0o600)
	in := bufio.NewScanner(os.Stdin)
	in.Buffer(nil, 1<<24)
	var early []gjson.Result
	muted := false
	listen := func() bool {
		if !in.Scan() {
			return false
		}
		fmt.Fprintln(heard, in.Text())
		message := gjson.Parse(in.Text())
		if !muted && slices.Contains([]string{"session/set_mode", "session/set_config_option", "authenticate", "session/close"}, message.Get("method").Str) {
			fmt.Printf(`{"id":%s,"result":{}}`+"\n", message.Get("id").Raw)
		}
		early = append(early, message)
		return true
	}
	ids := map[string]string{}
	for line := range strings.Lines(string(script)) {
		message := gjson.Parse(line[1:])
		switch line[0] {
		case '<':
			fits := func(m gjson.Result) bool {
				method := message.Get("method").Str
				return m.Get("method").Str == method && (method != "" || m.Get("id").Raw == message.Get("id").Raw)
			}
			for !slices.ContainsFunc(early, fits) {
				if !listen() {
					os.Exit(0)
				}
			}
			i := slices.IndexFunc(early, fits)
			if message.Get("method").Exists() {
				ids[message.Get("id").Raw] = early[i].Get("id").Raw
			}
			early = slices.Delete(early, i, i+1)
		case '>':
			if id := message.Get("id"); id.Exists() && !message.Get("method").Exists() {
				line = strings.Replace(line, `"id":`+id.Raw, `"id":`+ids[id.Raw], 1)
			}
			fmt.Print(line[1:])
		case '!':
			if line == "!mute\n" {
				muted = true
				continue
			}
			if line == "!await\n" {
				testkit.Poll(func() bool { _, err := os.Stat("released"); return err == nil })
				continue
			}
			for line == "!kill\n" && listen() {
				early = nil
			}
			if line == "!hang\n" {
				time.Sleep(time.Hour)
			}
			fmt.Fprintln(os.Stderr, "out of memory")
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	}
	for listen() {
		early = nil
	}
}

// rig is a session whose agent is started by a command.
type rig struct {
	rt.Session
	dir   string
	store store.Store
	// ahead is how far the runner's clock has been moved on.
	ahead *atomic.Int64
}

func (r rig) clock(string) time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }

func newRig(t *testing.T, launcher acpclient.Launcher, command func(dir string) []string, private ...string) rig {
	r := rig{dir: t.TempDir(), store: store.NewMemory(), ahead: new(atomic.Int64)}
	launcher.Command = func(context.Context, plug.Place) ([]string, error) { return command(r.dir), nil }
	// The race detector would otherwise hold every exit up for a second.
	machine := host.Machine{Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "GORACE=atexit_sleep_ms=0"}}
	r.Session = rt.Serve(t, runner.Config{Clock: r.clock, IdleCheck: 20 * time.Millisecond, Store: r.store, Agents: []agent.Kind{{Launch: launcher.Launch}}, Place: plug.Place{Machine: machine, Dir: r.dir, Own: plug.OwnFiles{Private: private}}}).New(500)
	return r
}

// scripted gives each process of the agent the next script.
func scripted(t *testing.T, grace time.Duration, scripts ...string) rig {
	// However busy the machine is, a call that is about to ask must not be taken for one that stays silent.
	return launched(t, acpclient.Launcher{Grace: grace, Patience: testkit.Patience}, scripts...)
}

func launched(t *testing.T, launcher acpclient.Launcher, scripts ...string) rig {
	return newRig(t, launcher, playing(t, scripts...))
}

func playing(t *testing.T, scripts ...string) func(dir string) []string {
	self, err := os.Executable()
	testkit.Must(t, err)
	return func(dir string) []string {
		path := filepath.Join(dir, "script")
		if err := os.WriteFile(path, []byte(scripts[0]), 0o600); err != nil {
			t.Error(err)
		}
		scripts = append(scripts[1:], "")
		return []string{self, "stand-in", path}
	}
}

func (r rig) release() {
	testkit.Must(r.T, os.WriteFile(filepath.Join(r.dir, "released"), nil, 0o600))
}

// after waits for the one call that follows another.
func (r rig) after(last model.Call) model.Call {
	r.T.Helper()
	return r.Until("the next call waits", func(sum model.Summary) bool { return len(sum.Waiting) == 1 && sum.Waiting[0].ID != last.ID }).Waiting[0]
}

func (r rig) write(name, content string) {
	testkit.Must(r.T, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o700))
	testkit.Must(r.T, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600))
}

func (r rig) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(data)
}

// heard returns a field of each message that the agent was sent and that has it.
func (r rig) heard(path string) (values []string) {
	for line := range strings.Lines(r.read("heard")) {
		if value := gjson.Get(line, path); value.Exists() {
			values = append(values, value.String())
		}
	}
	return values
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}
