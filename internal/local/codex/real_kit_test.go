//go:build realagents && linux

package codex

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
)

type object = map[string]any

// world is a home with the real Codex in terminals of its own, and a board that watches it.
type world struct {
	*testing.T
	model *mockmodel.Model
	home  string
	env   []string
	codex *Codex

	mu sync.Mutex
	// seen is what Live gave at the last call of changed, which is all that a board knows.
	seen []agent.Session
	// waitedIn holds the directories in which a session has ever been seen to wait.
	waitedIn map[string]bool
}

func newWorld(t *testing.T) *world {
	bin := realagents.Bin(t)
	_, missing := exec.LookPath("tmux")
	testkit.Need(t, "tmux", missing)
	w := &world{T: t, model: &mockmodel.Model{}, home: filepath.Join(t.TempDir(), "a home"), waitedIn: map[string]bool{}}
	server := httptest.NewServer(w.model)
	t.Cleanup(server.Close)
	w.env = append(realagents.Prepare(t, w.home, server.URL), "HOME="+w.home, "PATH="+bin+":/usr/bin:/bin", "LANG=C.UTF-8", "SHELL=/bin/bash")
	w.codex = New(Config{Home: filepath.Join(w.home, ".codex"), State: t.TempDir()})
	settings := filepath.Join(w.codex.config.Home, "config.toml")
	text := "approval_policy = \"on-request\"\n" + testkit.Read(t, settings) +
		"[sandbox_workspace_write]\nexclude_slash_tmp = true\n" +
		"[features]\ndefault_mode_request_user_input = true\nrequest_permissions_tool = true\nexec_permission_approvals = true\n"
	for _, project := range []string{"shop", "infra", "auto"} {
		testkit.Must(t, os.Mkdir(filepath.Join(w.home, project), 0o755))
		text += fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", filepath.Join(w.home, project))
	}
	testkit.Must(t, os.WriteFile(settings, []byte(text), 0o600))

	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() {
		w.codex.Watch(ctx, func() {
			sessions, _ := w.codex.Live(ctx)
			w.mu.Lock()
			defer w.mu.Unlock()
			w.seen = sessions
			for _, s := range sessions {
				w.waitedIn[s.Directory] = w.waitedIn[s.Directory] || s.Status == agent.Waiting || len(s.Waits) > 0
			}
		})
	})
	t.Cleanup(func() {
		stop()
		watching.Wait()
		holders, _ := w.codex.locks.holders()
		_ = w.tmuxCommand("kill-server").Run()
		w.killDaemon()
		for _, pid := range holders {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	return w
}

func (w *world) killDaemon() { realagents.KillCodexDaemon(w.home) }

func (w *world) tmuxCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-S", filepath.Join(w.codex.config.State, "t"), "-f", "/dev/null"}, args...)...)
	cmd.Env = w.env
	return cmd
}

func (w *world) tmux(args ...string) string {
	w.Helper()
	out, err := testkit.Output(w.tmuxCommand(args...))
	testkit.Must(w, err)
	return out
}

// pane is one Codex in a terminal.
type pane struct {
	*world
	project, id string
}

func (w *world) open(project string, args ...string) *pane {
	w.Helper()
	p := &pane{world: w, project: project}
	w.tmux(append([]string{"new", "-d", "-s", project, "-x", "120", "-y", "40", "-c", p.path(""), "env", "codex"}, args...)...)
	return p
}

func (p *pane) path(name string) string { return filepath.Join(p.home, p.project, name) }
func (p *pane) screen() string          { return p.tmux("capture-pane", "-p", "-t", p.project) }
func (p *pane) press(key string)        { p.tmux("send", "-t", p.project, key) }

func (p *pane) session() (session agent.Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.seen, func(s agent.Session) bool { return s.Directory == p.path("") }); i >= 0 {
		session = p.seen[i]
	}
	return session
}

func (p *pane) until(what string, met func(agent.Session) bool) (session agent.Session) {
	p.Helper()
	if !testkit.Poll(func() bool { session = p.session(); return met(session) }) {
		screen, _ := p.tmuxCommand("capture-pane", "-p", "-t", p.project).Output()
		p.Fatalf("gave up waiting until %s: %+v\n%s", what, session, screen)
	}
	if session.ID != "" {
		p.id = session.ID
	}
	return session
}

func (p *pane) is(status agent.Status) agent.Session {
	p.Helper()
	return p.until("it is "+string(status), func(s agent.Session) bool { return s.Status == status && len(s.Waits) == 0 })
}

func (p *pane) shows(text string) {
	p.Helper()
	p.until("its terminal shows "+text, func(agent.Session) bool { return strings.Contains(p.screen(), text) })
}

func (p *pane) waits() agent.Wait {
	p.Helper()
	return p.until("it asks", func(s agent.Session) bool { return len(s.Waits) == 1 }).Waits[0]
}

func (p *pane) play(name string, replies ...mockmodel.Reply) {
	p.Helper()
	testkit.Must(p, p.codex.Send(p.Context(), p.id, p.model.Script(name, replies...)))
}

func (p *pane) answer(wait agent.Wait, answer agent.Answer) {
	p.Helper()
	testkit.Must(p, p.codex.Answer(p.Context(), p.id, wait.ID, answer))
}

// finishes waits for the end of a script's turn, and returns the last request that the model got in it.
func (p *pane) finishes(script string) string {
	p.Helper()
	p.until("the model has the result", func(agent.Session) bool { return len(p.model.Requests(script)) > 1 })
	p.is(agent.Idle)
	requests := p.model.Requests(script)
	return requests[len(requests)-1].Body
}

// runs counts how often the command of marks has run.
func (p *pane) runs(name string) int {
	text, _ := os.ReadFile(p.path(name))
	return strings.Count(string(text), "ran")
}

func marks(name string) mockmodel.Reply { return escalated("echo ran >> " + name) }

func escalated(command string) mockmodel.Reply {
	return mockmodel.Use("exec_command", object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?"})
}

// TestMain is also another board: given the word "board", this program allows every wait, or holds them open.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "board" {
		os.Exit(m.Run())
	}
	ctx, codex := context.Background(), New(Config{Home: os.Args[3], State: os.Args[4]})
	look := func() {
		sessions, _ := codex.Live(ctx)
		for _, session := range sessions {
			for _, wait := range session.Waits {
				fmt.Println(wait.ID)
				if os.Args[2] == "allow" {
					fmt.Println(codex.Answer(ctx, session.ID, wait.ID, allow))
				}
			}
		}
	}
	look()
	if os.Args[2] == "hold" {
		codex.Watch(ctx, look)
	}
}

func (w *world) otherBoard(does string) []string {
	program, err := os.Executable()
	testkit.Must(w, err)
	return []string{program, "board", does, w.codex.config.Home, w.codex.config.State}
}

func (p *pane) isTooLate(wait agent.Wait, answer agent.Answer) {
	p.Helper()
	if err := p.codex.Answer(p.Context(), p.id, wait.ID, answer); !errors.Is(err, agent.ErrClosed) {
		p.Fatalf("a late answer gave %v", err)
	}
}
