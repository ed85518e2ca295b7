// Package store keeps sessions and their events, and says who runs which.
// The store in this package lives in memory; the durable ones are below it.
package store

import (
	"context"
	"errors"
	"time"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// The errors that callers act on.
var (
	ErrNotFound  = errors.New("no such session")
	ErrHeld      = errors.New("another runner holds the session")
	ErrLeaseLost = errors.New("the lease on the session was lost")
	// ErrGone is wrapped in an error that is fit for a client to see.
	ErrGone = errors.New("the runner's store was removed or replaced")
)

// Store is shared by every instance of a runner. What a call wrote is durable
// before the call returns, and before anything can read it or is signalled.
type Store interface {
	// Create adds the session and the events of a change.
	Create(ctx context.Context, change *Change) error
	Get(ctx context.Context, id string) (Session, error)
	List(ctx context.Context, query ListQuery) ([]Session, error)
	// Update calls edit with the session as it stands, and writes the change
	// whole or not at all. With a lease, it writes only while that lease holds.
	// Edit must not call the store.
	Update(ctx context.Context, id string, lease *Lease, edit func(*Change) error) (Session, error)
	// Events returns events in order, and whether more match.
	Events(ctx context.Context, id string, query EventQuery) (events []Event, more bool, err error)

	// Acquire takes the right to run a session, or fails with ErrHeld.
	Acquire(ctx context.Context, id string) (*Lease, error)
	// Abandon stops using a lease. Other instances are not told, and wait until it expires.
	Abandon(lease *Lease)
	// Unattended lists the sessions that are due, and that no lease covers.
	Unattended(ctx context.Context, now time.Time) ([]string, error)

	// Watch sets the function that gets every signal, in order. It must not block.
	Watch(receive func(Signal))
	// Preview passes a preview to the watchers of every instance, if it can.
	Preview(ctx context.Context, id string, preview *wire.Preview)

	// ID is the same for every instance on this store, and for no other store.
	ID() string
	// Ping reports whether the store can write.
	Ping(ctx context.Context) error
	Close() error
}

// Lease is the right to run a session.
type Lease struct {
	Session string
	// Epoch rises with each lease, so a write from an earlier holder can be refused.
	Epoch int64
	// Lost is closed once the lease can no longer be relied on.
	Lost <-chan struct{}
}

// Change is one atomic write.
type Change struct {
	Session Session
	Events  []Event
	// Superseded numbers the queued copies that leave the history with this change.
	Superseded []int64
	// Release gives up the lease. Delete also erases the session and its events.
	Release, Delete bool
}

// Signal returns the signal that announces the change.
func (c *Change) Signal(lease *Lease) Signal {
	return Signal{Session: c.Session.ID, Seq: c.Session.Seq, Request: lease == nil, Deleted: c.Delete}
}

// Event is a stored event. Seq counts from 1 in each session.
type Event struct {
	Seq  int64
	Type model.Type
	At   time.Time
	Body []byte
}

// Signal tells of a change or carries a preview. With no session, it says that signals were missed.
type Signal struct {
	Session string `json:"session"`
	Seq     int64  `json:"seq,omitempty"`
	// Request is set where the change came from outside, so that the holder must look.
	Request bool          `json:"request,omitempty"`
	Deleted bool          `json:"deleted,omitempty"`
	Preview *wire.Preview `json:"preview,omitempty"`
}
