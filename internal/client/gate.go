package client

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Priority orders the requests that wait for their turn. The lowest goes first.
type Priority int

// The priorities, most urgent first.
const (
	Operator Priority = iota
	// Watched is for the list of sessions, and the session on screen.
	Watched
	CatchUp
	OpenStream
	Changed
	FirstRead
	Recheck
)

// Turn is a request's claim on the budget. Hurry, if set, can raise it to
// Watched while it waits.
type Turn struct {
	Priority Priority
	Hurry    *atomic.Int32
}

func (t Turn) now() Priority {
	if t.Hurry != nil && t.Hurry.Load() > 0 {
		return min(t.Priority, Watched)
	}
	return t.Priority
}

const (
	// maxInFlight bounds the background requests that await a reply.
	maxInFlight = 16
	// Every fairEvery-th turn goes to the longest waiter, so that none starves.
	fairEvery = 8
	// reserve is the part of the burst that only the operator may spend.
	reserve = 0.25
)

// gate shares a source's request budget by priority. A rate limiter from a
// library serves in order of arrival, which would put the operator last.
type gate struct {
	mu sync.Mutex
	// A full bucket and a minute of refill together make the rate, so no minute exceeds it.
	burst, perSecond, tokens float64
	refilled                 time.Time
	closedUntil, slowUntil   time.Time
	waiters                  []*waiter
	inFlight, turns          int
	timer                    *time.Timer
	// seconds counts requests for each second of the last minute.
	seconds [60]struct {
		at int64
		n  int
	}
}

type waiter struct {
	Turn
	ready chan struct{}
}

func newGate(perMinute int) *gate {
	g := &gate{refilled: time.Now()}
	if perMinute > 0 {
		g.burst = max(1, float64(perMinute/10))
		g.perSecond = max(float64(perMinute)-g.burst, 1) / 60
		g.tokens = g.burst
	}
	return g
}

// enter waits for a turn. Call leave after a nil error.
func (g *gate) enter(ctx context.Context, turn Turn) error {
	w := &waiter{turn, make(chan struct{})}
	g.change(func() { g.waiters = append(g.waiters, w) })
	select {
	case <-w.ready:
		return nil
	case <-ctx.Done():
	}
	g.change(func() {
		if i := slices.Index(g.waiters, w); i >= 0 {
			g.waiters = slices.Delete(g.waiters, i, i+1)
		} else {
			g.inFlight--
		}
	})
	return ctx.Err()
}

func (g *gate) leave() { g.change(func() { g.inFlight-- }) }

// holdAll honours retry-after.
func (g *gate) holdAll(d time.Duration) {
	g.change(func() {
		if until := time.Now().Add(d); until.After(g.closedUntil) {
			g.closedUntil = until
		}
	})
}

// holdBackground leaves what remains of the organisation's limit to its other traffic.
func (g *gate) holdBackground(d time.Duration) {
	g.change(func() { g.slowUntil = time.Now().Add(d) })
}

func (g *gate) closedFor() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Until(g.closedUntil)
}

func (g *gate) used() (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now().Unix()
	for _, s := range g.seconds {
		if now-s.at < int64(len(g.seconds)) {
			n += s.n
		}
	}
	return n
}

// change applies f, then lets through every waiter that may go.
func (g *gate) change(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f()
	now := time.Now()
	g.tokens = min(g.burst, g.tokens+now.Sub(g.refilled).Seconds()*g.perSecond)
	g.refilled = now
	for len(g.waiters) > 0 {
		i := g.next()
		w := g.waiters[i]
		if w.Priority != Operator && g.inFlight >= maxInFlight {
			return
		}
		if wait := g.delay(w.Priority, now); wait > 0 {
			g.wakeIn(wait)
			return
		}
		g.waiters = slices.Delete(g.waiters, i, i+1)
		g.admit(now)
		close(w.ready)
	}
}

func (g *gate) next() int {
	best, priority := 0, g.waiters[0].now()
	for i, w := range g.waiters {
		if p := w.now(); p < priority {
			best, priority = i, p
		}
	}
	if priority > Watched && g.turns%fairEvery == 0 {
		return 0
	}
	return best
}

func (g *gate) delay(p Priority, now time.Time) time.Duration {
	wait, need := g.closedUntil.Sub(now), 1.0
	if p != Operator {
		wait, need = max(wait, g.slowUntil.Sub(now)), need+(g.burst-1)*reserve
	}
	if g.perSecond > 0 && g.tokens < need {
		wait = max(wait, time.Duration((need-g.tokens)/g.perSecond*float64(time.Second))+time.Millisecond)
	}
	return wait
}

func (g *gate) admit(now time.Time) {
	g.tokens--
	g.inFlight++
	g.turns++
	second := &g.seconds[now.Unix()%int64(len(g.seconds))]
	if second.at != now.Unix() {
		second.at, second.n = now.Unix(), 0
	}
	second.n++
}

func (g *gate) wakeIn(d time.Duration) {
	if g.timer == nil {
		g.timer = time.AfterFunc(d, func() { g.change(func() {}) })
	} else {
		g.timer.Reset(d)
	}
}
