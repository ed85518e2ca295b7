package acpclient

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/runner/plug"
)

// exitTimeout is how long an agent has to exit once its output or its input has closed.
const exitTimeout = 3 * time.Second

// process is an agent's process, and the connection on its stdio.
type process struct {
	command plug.Process
	stdin   *os.File
	stderr  *stderrLog
	lines   *lineReader
	conn    *acp.Connection
	handler atomic.Pointer[acp.MethodHandler]
	// dead is closed once the process and all that it started are gone.
	dead chan struct{}
}

func startProcess(ctx context.Context, place plug.Place, command plug.Command, abort <-chan struct{}) (*process, error) {
	p := &process{stderr: newStderrLog(), dead: make(chan struct{})}
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	stdout, theirOut, err := os.Pipe()
	if err == nil {
		defer theirOut.Close()
		command.Stdin, command.Stdout, command.Stderr = theirIn, theirOut, p.stderr
		p.command, err = place.Start(ctx, command)
	}
	if err != nil {
		_, _ = stdin.Close(), stdout.Close()
		return nil, err
	}
	p.stdin, p.lines = stdin, newLineReader(stdout, p.stderr)
	p.conn = acp.NewConnection(p.handle, stdin, p.lines)
	p.conn.SetLogger(slog.New(slog.DiscardHandler)) // It would log whole lines of the session.
	close(p.lines.open)
	go p.supervise(abort, stdout)
	return p, nil
}

// serve says who handles what the agent sends. Until then, it is refused.
func (p *process) serve(handler acp.MethodHandler) { p.handler.Store(&handler) }

func (p *process) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if isNotification(method) {
		defer p.lines.handled()
	}
	if handler := p.handler.Load(); handler != nil {
		return (*handler)(ctx, method, params)
	}
	if method == acp.ClientMethodSessionRequestPermission {
		p.lines.requestTaken()
	}
	return nil, acp.NewMethodNotFound(method)
}

func (p *process) request(ctx context.Context, method string, params any) (gjson.Result, error) {
	answer, err := acp.SendRequest[json.RawMessage](p.conn, ctx, method, params)
	return gjson.ParseBytes(answer), err
}

// supervise kills the agent's children as soon as it is gone, since they can keep its pipes open.
func (p *process) supervise(abort <-chan struct{}, stdout *os.File) {
	select {
	case <-p.command.Done():
	case <-abort:
	case <-p.conn.Done():
		closedWithin(exitTimeout, p.command.Done())
	}
	p.command.Kill()
	_ = p.stdin.Close()
	closedWithin(exitTimeout, p.conn.Done())
	_ = stdout.Close()
	p.lines.drain(exitTimeout) // Log what it sent last before the error.
	close(p.dead)
}

func (p *process) alive() bool {
	select {
	case <-p.conn.Done():
		return false
	case <-p.command.Done():
		return false
	default:
		return true
	}
}

func (p *process) kill() {
	p.command.Kill()
	<-p.dead
}

// stop gives the agent a moment to exit by itself, and reports whether it did.
func (p *process) stop(ctx context.Context) (clean bool) {
	defer p.kill()
	_ = p.stdin.Close()
	select {
	case <-p.command.Done():
		return p.command.Err() == nil
	case <-time.After(exitTimeout):
	case <-ctx.Done():
	}
	return false
}

func closedWithin(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
