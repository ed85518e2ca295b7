//go:build linux

package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// The ids are of 30 December 2026, UTC.
const (
	mainID  = "01a2c54d-0000-7000-8000-000000000001"
	otherID = "01a2c54d-0000-7000-8000-000000000002"
	thirdID = "01a2c54d-0000-7000-8000-000000000003"

	idle    = `{"type":"idle"}`
	working = `{"type":"active","activeFlags":[]}`
	waiting = `{"type":"active","activeFlags":["waitingOnApproval"]}`

	commandMethod = "item/commandExecution/requestApproval"
)

var (
	allow = agent.Answer{Verdict: model.Allow}
	deny  = agent.Answer{Verdict: model.Deny}
)

// home is a home of Codex's whose locks this process holds.
type home struct {
	*Codex
	t testing.TB
}

func newHome(t testing.TB) home {
	return home{New(Config{Home: t.TempDir(), State: filepath.Join(t.TempDir(), "state")}), t}
}

func (h home) write(name, content string) string {
	path := filepath.Join(h.config.Home, name)
	testkit.Must(h.t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(h.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (h home) rollout(id, more string) string {
	return h.write("sessions/2026/12/29/rollout-2026-12-29T20-55-36-"+id+".jsonl", headerLine(id, more))
}

func headerLine(id, more string) string {
	return fmt.Sprintf(`{"type":"session_meta","payload":{"id":%q,"cwd":"/shop","cli_version":"0.9.0"%s}}`+"\n", id, more)
}

func (h home) lock(id string) *os.File {
	file, err := os.Open(h.write("thread-writer-locks/"+id+".lock", ""))
	testkit.Must(h.t, err)
	h.t.Cleanup(func() { _ = file.Close() })
	testkit.Must(h.t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB))
	return file
}

func (h home) live() []agent.Session {
	h.t.Helper()
	sessions, err := h.Live(h.t.Context())
	testkit.Must(h.t, err)
	return sessions
}

// watch returns a function that waits until the first session, as of the last call of changed, meets a condition.
func (h home) watch() func(what string, met func(agent.Session) bool) agent.Session {
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	var mu sync.Mutex
	var latest agent.Session
	watching.Go(func() {
		h.Watch(ctx, func() {
			sessions, _ := h.Live(ctx)
			mu.Lock()
			defer mu.Unlock()
			latest = append(sessions, agent.Session{})[0]
		})
	})
	h.t.Cleanup(func() { stop(); watching.Wait() })
	return func(what string, met func(agent.Session) bool) (session agent.Session) {
		h.t.Helper()
		testkit.Eventually(h.t, what, func() bool {
			mu.Lock()
			defer mu.Unlock()
			session = latest
			return met(session)
		})
		return session
	}
}

func hasStatus(status agent.Status) func(agent.Session) bool {
	return func(s agent.Session) bool { return s.Status == status }
}

// scriptedDaemon stands in for Codex's, for what the real one cannot be made to say.
type scriptedDaemon struct {
	mu      sync.Mutex
	clients map[*websocket.Conn]bool
	threads map[string]*scriptedThread
	// heard holds "METHOD THREAD" for each request, and the whole of each reply.
	heard   []string
	refuses string
}

type scriptedThread struct {
	facts, status string
	requests      []string
}

func (h home) daemon() *scriptedDaemon {
	d := &scriptedDaemon{clients: map[*websocket.Conn]bool{}, threads: map[string]*scriptedThread{}}
	dir, err := os.MkdirTemp("", "daemon") // A test's own directory can be too long for an address.
	testkit.Must(h.t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	testkit.Must(h.t, err)
	testkit.Must(h.t, os.MkdirAll(filepath.Dir(h.link.socket), 0o700))
	testkit.Must(h.t, os.Symlink(listener.Addr().String(), h.link.socket))
	server := &http.Server{Handler: d, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	h.t.Cleanup(func() { _, _ = server.Close(), os.RemoveAll(dir) })
	return d
}

func (d *scriptedDaemon) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client, err := websocket.Accept(w, r, nil)
	for err == nil {
		var message []byte
		_, message, err = client.Read(context.Background())
		d.mu.Lock()
		d.clients[client] = true
		if err == nil {
			d.handle(gjson.ParseBytes(message))
		} else {
			delete(d.clients, client)
		}
		d.mu.Unlock()
	}
}

func (d *scriptedDaemon) send(format string, args ...any) {
	for client := range d.clients {
		_ = client.Write(context.Background(), websocket.MessageText, fmt.Appendf(nil, format, args...))
	}
}

func (d *scriptedDaemon) handle(message gjson.Result) {
	method, number, id := message.Get("method").Str, message.Get("id").Raw, message.Get("params.threadId").Str
	if method == "" {
		d.heard = append(d.heard, message.Raw)
		for id := range d.threads {
			d.send(`{"method":"serverRequest/resolved","params":{"threadId":%q,"requestId":%s}}`, id, number)
		}
		return
	}
	d.heard = append(d.heard, method+" "+id)
	result := `{}`
	switch method {
	case "initialized":
		return
	case d.refuses:
		d.send(`{"id":%s,"error":{"message":"not today"}}`, number)
		return
	case "thread/loaded/list":
		list, _ := json.Marshal(slices.Collect(maps.Keys(d.threads)))
		result = `{"data":` + string(list) + `}`
	case "thread/read":
		result = fmt.Sprintf(`{"thread":{"cwd":"/shop","status":%s%s}}`, d.threads[id].status, d.threads[id].facts)
	}
	d.send(`{"id":%s,"result":%s}`, number, result)
	if method == "thread/resume" {
		for _, request := range d.threads[id].requests {
			d.send("%s", request)
		}
	}
}

// set loads a thread, or changes its status and its open requests.
func (d *scriptedDaemon) set(id, facts, status string, requests ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.threads[id] = &scriptedThread{facts, status, requests}
	d.send(`{"method":"thread/status/changed","params":{"threadId":%q,"status":%s}}`, id, status)
}

func (d *scriptedDaemon) log() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.heard)
}

func (d *scriptedDaemon) replies() []string {
	return slices.DeleteFunc(d.log(), func(heard string) bool { return heard[0] != '{' })
}

func request(number int, method, thread, more string) string {
	return fmt.Sprintf(`{"id":%d,"method":%q,"params":{"threadId":%q,"turnId":"t","itemId":"call_%d"%s}}`, number, method, thread, number, more)
}

// connected returns a home with one session, which its daemon holds.
func connected(t testing.TB) (home, *scriptedDaemon) {
	h := newHome(t)
	d := h.daemon()
	h.rollout(mainID, "")
	h.lock(mainID)
	d.set(mainID, "", idle)
	testkit.Must(t, h.Connect())
	return h, d
}
