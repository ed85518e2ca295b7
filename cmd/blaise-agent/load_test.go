package main

import (
	"bufio"
	"context"
	"flag"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

var kills = flag.Int("kills", 3, "how many times TestKillsUnderLoadLoseNothing kills the runner")

// load keeps sessions busy, and notes each event that the runner acknowledged or streamed.
type load struct {
	stop     func()
	mu       sync.Mutex
	promised map[string]map[string]bool
	count    int
}

func startLoad(sessions []rt.Session, seed uint64) *load {
	ctx, cancel := context.WithCancel(sessions[0].T.Context())
	var clients sync.WaitGroup
	l := &load{promised: map[string]map[string]bool{}, stop: func() { cancel(); clients.Wait() }}
	for _, s := range sessions {
		l.promised[s.ID] = map[string]bool{}
	}
	for i, s := range sessions {
		send := func(in wire.Input) {
			if status, answer, _ := rt.Try(s.Request(http.MethodPost, s.Path+"/events", rt.Inputs(in)).WithContext(ctx)); status == http.StatusOK {
				l.note(s, answer.Get("data.0.id").Str)
			}
		}
		clients.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(i)))
			for ctx.Err() == nil {
				send([]wire.Input{wire.Message("hello"), wire.Message("hello"), wire.Message("run make"), wire.Interrupt()}[random.IntN(4)])
				time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond)
			}
		})
		clients.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				l.follow(ctx, s, send)
			}
		})
	}
	return l
}

// follow reads a stream until it breaks, and allows every call.
func (l *load) follow(ctx context.Context, s rt.Session, send func(wire.Input)) {
	resp, err := http.DefaultClient.Do(s.Request(http.MethodGet, s.Path+"/events/stream", nil).WithContext(ctx))
	if err != nil {
		return
	}
	defer resp.Body.Close()
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok && gjson.Valid(data) {
			id := gjson.Get(data, "id").Str
			l.note(s, id)
			if gjson.Get(data, "evaluated_permission").Str == "ask" {
				send(rt.Verdict(id, model.Allow, ""))
			}
		}
	}
}

func (l *load) note(s rt.Session, id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if id != "" && !l.promised[s.ID][id] {
		l.promised[s.ID][id] = true
		l.count++
	}
}

func (l *load) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count
}

func (l *load) grows(t *testing.T, by int) {
	t.Helper()
	want := l.size() + by
	testkit.Eventually(t, "the load gets through", func() bool { return l.size() >= want })
}

// verify checks that each session comes to rest, with every promised event in its history just once.
func (l *load) verify(t *testing.T, client rt.Client) {
	t.Helper()
	for id, promised := range l.promised {
		s := client.Session(id)
		s.Send(wire.Interrupt())
		s.Until("it rests", func(sum model.Summary) bool { return !sum.State.Busy() && sum.State != model.NeedsAction })
		s.Say("Still there?", model.Finished)
		copies := map[string]int{}
		for _, event := range s.Events() {
			copies[event.ID]++
			if copies[event.ID] > 1 || event.Queued {
				t.Fatalf("%s is doubled or still queued:\n%s", event.ID, s.Log())
			}
		}
		for event := range promised {
			if copies[event] == 0 {
				t.Fatalf("%s was lost from %s", event, id)
			}
		}
	}
}

// The long form is: go test ./cmd/blaise-agent -run KillsUnderLoad -kills 200 -v -timeout 30m
func TestKillsUnderLoadLoseNothing(t *testing.T) {
	p := project(t, loggingConfig)
	flags := []string{"--idle", "20ms", "--idle-check", "20ms", "--agent", `touch "pid.$$"; exec blaise-agent scripted-agent`}
	in, total := p.Listen(flags...), 0
	var ids []string
	for seed := range uint64(*kills) {
		if seed%10 == 0 { // Fresh sessions keep the histories, which are read whole each time, short.
			ids = []string{in.New(0).ID, in.New(0).ID, in.New(0).ID, in.New(0).ID, in.New(0).ID, in.New(0).ID}
		}
		var sessions []rt.Session
		for _, id := range ids {
			sessions = append(sessions, in.Session(id))
		}
		random := rand.New(rand.NewPCG(seed, 0))
		load := startLoad(sessions, seed)
		load.grows(t, 10+random.IntN(400))
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		in.Signal(syscall.SIGKILL)
		load.stop()

		agents, _ := filepath.Glob(filepath.Join(p.Dir, "pid.*"))
		for _, path := range agents {
			testkit.Eventually(t, "no agent is left", func() bool { return !rt.Alive(t, filepath.Ext(path)[1:]) })
			testkit.Must(t, syscall.Unlink(path))
		}
		in = p.Listen(flags...)
		load.verify(t, in.Client)
		total += load.size()
	}
	t.Logf("%d kills, %d acknowledged or streamed events, none lost", *kills, total)
}
