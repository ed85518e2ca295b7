// Package demo is the real runner on a loopback port, with scripted agents and
// a store in memory. It executes nothing and writes no file.
package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/scripted"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/server"
	"blaiseboard/internal/runner/store"
)

// MaxSessions bounds the size of a demo, which lives in memory.
const MaxSessions = 100_000

// Options describes a demo. The zero value is the usual one.
type Options struct {
	// Addr defaults to a free port on 127.0.0.1.
	Addr string
	// Token defaults to a random one.
	Token string
	// Sessions is how many there are at the start. Zero is one of each kind.
	Sessions int
	// Seed decides the sessions' ids, and the stories of those beyond one of each kind.
	Seed int64
	// Idle is how long an environment stays unused before it pauses. It defaults to the runner's.
	Idle time.Duration
}

// Server is a running demo.
type Server struct {
	URL, Token string
	close      func() error
}

// Close stops the demo. It may be called more than once.
func (s *Server) Close() error { return s.close() }

// Start returns once every session has its history. The demo runs until ctx ends or it is closed.
func Start(ctx context.Context, options Options) (*Server, error) {
	if options.Sessions < 0 || options.Sessions > MaxSessions {
		return nil, fmt.Errorf("a demo has from 1 to %d sessions, not %d", MaxSessions, options.Sessions)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(options.Addr, "127.0.0.1:0"))
	if err != nil {
		return nil, err
	}
	d := &director{}
	d.runner = runner.Start(runner.Config{
		Store: store.NewMemory(), Name: "scripted sandbox", Clock: d.now,
		Agents: []agent.Kind{d.kind(scripted.Profile), d.kind(coder), d.kind(operator), d.kind(researcher)},
		Setup:  []plug.Spec{{Use: "scripted:sandbox"}},
		Build:  func(plug.Spec) (plug.Plug, error) { return sandbox{d}, nil },

		Idle: options.Idle, IdleCheck: time.Second, TakeoverCheck: time.Hour, MaxRuns: 2 * MaxSessions, ArchiveDelay: 200 * time.Millisecond,
	})
	s := &Server{URL: "http://" + listener.Addr().String(), Token: cmp.Or(options.Token, rand.Text())}
	httpServer := server.New(server.Config{Runner: d.runner, Token: s.Token})
	httpServer.Handler = d.withThreadCosts(httpServer.Handler, s.Token)
	ctx, cancel := context.WithCancel(ctx)
	s.close = sync.OnceValue(func() error { return stop(ctx, cancel, httpServer, d.runner) })
	if err := d.createSessions(ctx, options); err != nil {
		_ = listener.Close()
		_ = s.Close()
		return nil, fmt.Errorf("cannot set the demo's sessions up: %w", err)
	}
	go func() { _ = httpServer.Serve(listener) }()
	context.AfterFunc(ctx, func() { _ = s.Close() })
	return s, nil
}

func stop(ctx context.Context, cancel func(), httpServer *http.Server, r *runner.Runner) error {
	cancel()
	err := httpServer.Close()
	r.Shutdown(ctx) // Nothing of a demo outlives it, so there is nothing to wait for.
	return err
}
