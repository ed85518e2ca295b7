package runnertest

import (
	"context"
	"net"
	"testing"
	"time"

	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/server"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/testkit"
)

// Token is the key of the runners that tests start.
const Token = "dummy-token-for-tests"

// Served is a runner in the test's own process.
type Served struct {
	Client
	Runner *runner.Runner
}

// Serve starts a runner on loopback for the length of a test. Its store defaults to one in memory.
func Serve(t testing.TB, config runner.Config) Served {
	t.Helper()
	if config.Store == nil {
		config.Store = store.NewMemory()
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	r := runner.Start(config)
	s := server.New(server.Config{Runner: r, Token: Token, Heartbeat: 50 * time.Millisecond})
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(func() {
		_ = s.Close()
		ctx, cancel := context.WithTimeout(context.Background(), testkit.Patience)
		defer cancel()
		r.Shutdown(ctx)
		if ctx.Err() != nil {
			t.Error("the runner did not shut down")
		}
	})
	return Served{Client{t, "http://" + listener.Addr().String(), Token}, r}
}
