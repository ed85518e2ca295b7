package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	"blaiseboard/feed/internal/schedule"
	"blaiseboard/internal/client"
)

// patience is the longest that the operator is kept waiting on a retry-after.
const patience = 10 * time.Second

// gate lets one source's requests through, in the order and at the pace that its queue decides.
type gate struct {
	source *source

	mu    sync.Mutex
	queue *schedule.Queue[*turn]
	timer *time.Timer
}

// turn is one job's claim on the budget. A job may make several requests, one after another.
type turn struct {
	gate *gate
	// The gate's lock guards the rest.
	ticket schedule.Ticket[*turn]
	class  schedule.Class
	// start is set while the job waits for its first request. It has no goroutine until then.
	start func(context.Context)
	// prepaid is set from when the job starts until that first request is made.
	prepaid bool
	// inFlight is set while a request of the job has one of the places of those that await a reply.
	inFlight bool
	// ready is closed when a later request may go.
	ready chan struct{}
	// sentAt is when the job's last request went, or for a source that takes no turns, began. Only the job itself uses it.
	sentAt time.Time
}

func (g *gate) newTurn(class schedule.Class) *turn {
	t := &turn{gate: g, class: class}
	t.ticket.Work = t
	return t
}

// enqueue has the job run once its first request may go.
func (g *gate) enqueue(class schedule.Class, rank int64, job func(context.Context, *turn)) *turn {
	t := g.newTurn(class)
	t.start = func(ctx context.Context) {
		defer t.refund()
		job(ctx, t)
	}
	g.change(func() { g.queue.Put(&t.ticket, class, rank) })
	return t
}

// change applies f, then lets through every request that may go.
func (g *gate) change(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f()
	for g.source.ctx.Err() == nil {
		now := time.Now()
		ticket, retryAt := g.queue.Next(now)
		if ticket == nil {
			g.wakeAt(retryAt, now)
			return
		}
		t := ticket.Work
		t.inFlight = true
		if t.start == nil {
			close(t.ready)
			continue
		}
		g.source.spawn(t.start)
		t.start, t.prepaid = nil, true
	}
}

func (g *gate) wakeAt(at, now time.Time) {
	switch {
	case at.IsZero():
	case g.timer == nil:
		g.timer = time.AfterFunc(at.Sub(now), func() { g.change(func() {}) })
	default:
		g.timer.Reset(at.Sub(now))
	}
}

// Hold honours a retry-after.
func (g *gate) Hold(wait time.Duration) {
	g.change(func() { g.queue.CloseUntil(time.Now().Add(wait)) })
	if warn := g.source.board.options.Warn; warn != nil && wait > patience {
		warn(fmt.Sprintf("%s asks for no requests in the next %s", g.source.Name, wait.Round(time.Second)))
	}
}

// Slow leaves what remains of the organisation's limit to its other traffic.
func (g *gate) Slow(wait time.Duration) {
	g.change(func() { g.queue.SlowUntil(time.Now().Add(wait)) })
}

// tooLongToWait fails where a retry-after would keep the operator waiting.
func (g *gate) tooLongToWait() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	wait := time.Until(g.queue.ClosedUntil())
	if wait <= patience {
		return nil
	}
	return client.NotSent(client.Throttled, fmt.Sprintf("rate limited by %s: try again in %s", g.source.routes.Host(), wait.Round(time.Second)))
}

func (g *gate) used() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.queue.Used(time.Now())
}

// Wait returns once the job's next request may go.
func (t *turn) Wait(ctx context.Context) error {
	defer func() { t.sentAt = time.Now() }()
	if t.takePrepaid() {
		return nil
	}
	if t.Urgent() {
		if err := t.gate.tooLongToWait(); err != nil {
			return err
		}
	}
	ready := make(chan struct{})
	t.gate.change(func() {
		// A job that has begun goes before those of its class that have not.
		const ahead = -1 << 62
		t.ready = ready
		t.gate.queue.Put(&t.ticket, t.class, ahead+time.Now().UnixMicro())
	})
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
	case <-t.gate.source.ctx.Done():
	}
	t.gate.change(func() {
		t.gate.queue.Remove(&t.ticket)
		t.leavePlace()
	})
	return client.NotSent(client.Unreachable, "not sent: it was given up before its turn came")
}

// Done frees the request's place among those in flight.
func (t *turn) Done() { t.gate.change(t.leavePlace) }

// leavePlace needs the gate's lock.
func (t *turn) leavePlace() {
	if t.inFlight {
		t.inFlight = false
		t.gate.queue.Done()
	}
}

// Urgent reports whether someone is waiting on the job.
func (t *turn) Urgent() bool {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	return t.class == schedule.Operator
}

func (t *turn) takePrepaid() bool {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	prepaid := t.prepaid
	t.prepaid = false
	return prepaid
}

// refund is for a job that ends without having made its first request.
func (t *turn) refund() {
	if t.takePrepaid() {
		t.Done()
	}
}

// move gives the job another class, for the request that waits and for those to come.
func (t *turn) move(class schedule.Class, rank int64) {
	t.gate.change(func() {
		t.class = class
		if t.start != nil {
			t.gate.queue.Put(&t.ticket, class, rank)
		} else {
			t.gate.queue.Raise(&t.ticket, class)
		}
	})
}

// withdraw takes back a job that has not started. One that has must notice by itself that it is not wanted.
func (t *turn) withdraw() {
	t.gate.change(func() {
		if t.start != nil {
			t.gate.queue.Remove(&t.ticket)
		}
	})
}
