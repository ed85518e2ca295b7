package store

import (
	"context"
	"sync"
	"sync/atomic"

	"blaiseboard/internal/protocol/wire"
)

// Signals delivers a store's signals within one process.
type Signals struct{ receive atomic.Pointer[func(Signal)] }

// Watch sets the receiver.
func (s *Signals) Watch(receive func(Signal)) { s.receive.Store(&receive) }

// Send passes a signal to the receiver, if there is one.
func (s *Signals) Send(signal Signal) {
	if receive := s.receive.Load(); receive != nil {
		(*receive)(signal)
	}
}

// Preview passes a preview to the receiver.
func (s *Signals) Preview(_ context.Context, id string, preview *wire.Preview) {
	s.Send(Signal{Session: id, Preview: preview})
}

// LocalLeases are the leases of a store that one process has to itself.
// They end with the process, and so need no expiry.
type LocalLeases struct {
	mu    sync.Mutex
	epoch int64
	held  map[string]int64
}

// Grant leases a session that no lease covers.
func (l *LocalLeases) Grant(id string) (*Lease, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held[id] != 0 {
		return nil, ErrHeld
	}
	if l.held == nil {
		l.held = map[string]int64{}
	}
	l.epoch++
	l.held[id] = l.epoch
	return &Lease{Session: id, Epoch: l.epoch}, nil
}

// Covers reports whether a session is leased.
func (l *LocalLeases) Covers(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held[id] != 0
}

// Check refuses a lease that has ended. A write with no lease is not fenced.
func (l *LocalLeases) Check(lease *Lease) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if lease != nil && l.held[lease.Session] != lease.Epoch {
		return ErrLeaseLost
	}
	return nil
}

// Abandon ends a lease.
func (l *LocalLeases) Abandon(lease *Lease) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if lease != nil && l.held[lease.Session] == lease.Epoch {
		delete(l.held, lease.Session)
	}
}
