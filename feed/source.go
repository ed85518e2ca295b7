package feed

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"blaiseboard/internal/client"
	"blaiseboard/model"
)

// source is one server, and its sessions.
type source struct {
	Source
	board  *Board
	client *client.Client
	// following is set while sessions are watched, and not just read once.
	following atomic.Bool
	// roomy is set while the budget allows streams for quiet sessions too.
	roomy  atomic.Bool
	relist chan struct{}
	// outage is set while the list of sessions cannot be read.
	outage atomic.Pointer[outage]

	mu       sync.Mutex
	sessions map[string]*session
	listed   time.Time
	// recovered is closed when an outage ends, which cuts every back-off short.
	recovered chan struct{}
}

type outage struct {
	problem string
	since   time.Time
}

func newSource(b *Board, cfg Source) (*source, error) {
	requests, err := client.New(client.Config{
		URL: cfg.URL, Key: cfg.Key, FetchKey: cfg.FetchKey, KeyName: cfg.KeyName,
		OAuth: cfg.OAuth, Workspace: cfg.Workspace, Rate: cfg.Rate, Stall: b.options.pace.stall,
		Held: func(wait time.Duration) {
			if b.options.Warn != nil {
				b.options.Warn(fmt.Sprintf("%s asks for no requests in the next %s", cfg.Name, wait.Round(time.Second)))
			}
		},
	})
	return &source{
		Source: cfg, board: b, client: requests, sessions: map[string]*session{},
		relist: make(chan struct{}, 1), recovered: make(chan struct{}),
	}, err
}

func (src *source) all() []*session {
	src.mu.Lock()
	defer src.mu.Unlock()
	return slices.Collect(maps.Values(src.sessions))
}

// session returns the session with this id, which it adds if need be.
func (src *source) session(id string) *session {
	src.mu.Lock()
	defer src.mu.Unlock()
	s := src.sessions[id]
	if s == nil {
		s = newSession(src, id)
		src.sessions[id] = s
	}
	return s
}

func (src *source) drop(s *session) {
	src.mu.Lock()
	delete(src.sessions, s.id)
	src.mu.Unlock()
	s.update(func() { s.dropped = true })
}

func (src *source) health() model.Health {
	src.mu.Lock()
	defer src.mu.Unlock()
	h := model.Health{
		Name: src.Name, Runner: src.Runner, Listed: !src.listed.IsZero(), Since: src.listed,
		Used: src.client.Used(), Rate: src.Rate,
	}
	if down := src.outage.Load(); down != nil {
		h.Problem = down.problem
	}
	return h
}

// report takes in how the last list went. Rows with no stream depend on it.
func (src *source) report(err error) {
	var now *outage
	src.mu.Lock()
	if err != nil {
		now = &outage{err.Error(), src.listed}
	} else {
		src.listed = time.Now()
	}
	before := src.outage.Swap(now)
	if before != nil && now == nil {
		close(src.recovered)
		src.recovered = make(chan struct{})
	}
	src.mu.Unlock()
	if (before == nil) != (now == nil) {
		for _, s := range src.all() {
			s.update(func() {})
		}
	}
	src.board.changed(nil)
}

// backOff waits before another try, and reports false if ctx ended first.
func (src *source) backOff(ctx context.Context, failures int) bool {
	src.mu.Lock()
	recovered := src.recovered
	src.mu.Unlock()
	return sleep(ctx, src.board.options.pace.backoff(failures), recovered)
}

// distrust marks everything stale after the machine has slept, and starts again.
func (src *source) distrust(since time.Time) {
	src.outage.Store(&outage{"the clock jumped, as it does after a sleep", since})
	src.client.CloseIdle()
	for _, s := range src.all() {
		s.update(func() { s.abandonStream(since) })
	}
	signal(src.relist)
}
