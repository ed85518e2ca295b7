package codex

import (
	"context"
	"errors"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"blaiseboard/internal/local/codex/daemon"
	"blaiseboard/internal/local/process"
)

// errNoDaemon is for a home whose sessions, if it has any, all run outside a daemon.
var errNoDaemon = errors.New("no daemon holds a session")

// link keeps one connection to the daemon, for as long as anyone holds it.
type link struct {
	socket string
	// news is signalled when the daemon has said something, or has gone.
	news     chan struct{}
	watchers atomic.Int32

	mu     sync.Mutex
	users  int
	client *daemon.Client
	pid    int
	// failure is why the last try failed. It stands until retry, or until the locks change hands.
	failure   error
	retry     time.Time
	triedWith map[string]int
}

func newLink(socket string) *link {
	return &link{socket: socket, news: make(chan struct{}, 1)}
}

func (l *link) hold() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.users++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.users--
		if l.users == 0 {
			l.closeLocked()
		}
	}
}

func (l *link) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closeLocked()
}

func (l *link) closeLocked() {
	if l.client != nil {
		l.client.Close()
	}
	l.client, l.failure = nil, nil
}

func (l *link) signal() {
	select {
	case l.news <- struct{}{}:
	default:
	}
}

// open returns the connection and the daemon's process. holders gives the process that holds each session.
func (l *link) open(ctx context.Context, holders map[string]int) (*daemon.Client, int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client != nil && !l.client.Ended() {
		return l.client, l.pid, nil
	}
	if l.failure != nil && time.Now().Before(l.retry) && maps.Equal(holders, l.triedWith) {
		return nil, 0, l.failure
	}
	start := time.Now()
	client, pid, err := l.dial(ctx, slices.Collect(maps.Values(holders)))
	l.client, l.pid = client, pid
	if ctx.Err() == nil {
		// A daemon that hangs must not take up most of our time.
		l.failure, l.triedWith, l.retry = err, holders, time.Now().Add(max(time.Second, 5*time.Since(start)))
	}
	return client, pid, err
}

// dial speaks only to a daemon that holds a session. The first client of a new one is
// recorded as the originator of all its sessions, and that must be the person's terminal.
func (l *link) dial(ctx context.Context, holders []int) (*daemon.Client, int, error) {
	if len(holders) == 0 {
		return nil, 0, errNoDaemon
	}
	// The name in the home is a link, and can be too long for a socket's address.
	path, err := filepath.EvalSymlinks(l.socket)
	if err != nil {
		return nil, 0, errNoDaemon
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path, Net: "unix"})
	if err != nil {
		return nil, 0, errNoDaemon // One that was killed leaves its socket.
	}
	pid, err := process.Peer(conn)
	if err != nil || !slices.Contains(holders, pid) && !slices.Contains(holders, unknownHolder) {
		_ = conn.Close()
		return nil, 0, errNoDaemon
	}
	client, err := daemon.Open(ctx, conn, l.signal)
	return client, pid, err
}
