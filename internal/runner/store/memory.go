package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"blaiseboard/internal/protocol/ids"
)

// Memory is a store that lasts as long as its process.
type Memory struct {
	Signals
	LocalLeases
	id string

	mu   sync.RWMutex
	byID map[string]*storedSession
	// listed is in order of position.
	listed []*storedSession
}

type storedSession struct {
	session    Session
	events     []Event
	superseded map[int64]bool
}

func (k *storedSession) compare(p Position) int {
	return Position{k.session.Created, k.session.ID}.compare(p)
}

// NewMemory returns an empty store.
func NewMemory() *Memory { return &Memory{id: ids.New("store"), byID: map[string]*storedSession{}} }

// Create implements Store.
func (m *Memory) Create(_ context.Context, change *Change) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	k := &storedSession{session: change.Session.Clone(), events: slices.Clone(change.Events), superseded: map[int64]bool{}}
	i, _ := slices.BinarySearchFunc(m.listed, Position{k.session.Created, k.session.ID}, (*storedSession).compare)
	m.byID[k.session.ID], m.listed = k, slices.Insert(m.listed, i, k)
	return nil
}

// Get implements Store.
func (m *Memory) Get(_ context.Context, id string) (Session, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if k := m.byID[id]; k != nil {
		return k.session.Clone(), nil
	}
	return Session{}, ErrNotFound
}

// List implements Store.
func (m *Memory) List(_ context.Context, q ListQuery) ([]Session, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	rest := m.listed
	if q.After != nil {
		switch i, found := slices.BinarySearchFunc(rest, *q.After, (*storedSession).compare); {
		case !q.Ascending:
			rest = rest[:i]
		case found:
			rest = rest[i+1:]
		default:
			rest = rest[i:]
		}
	}
	walk := slices.Backward(rest)
	if q.Ascending {
		walk = slices.All(rest)
	}
	var sessions []Session
	for _, k := range walk {
		if len(sessions) == q.Limit {
			break
		}
		if q.matches(&k.session) {
			sessions = append(sessions, k.session.Clone())
		}
	}
	return sessions, nil
}

// Update implements Store.
func (m *Memory) Update(_ context.Context, id string, lease *Lease, edit func(*Change) error) (Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	k := m.byID[id]
	if k == nil {
		return Session{}, ErrNotFound
	}
	if err := m.Check(lease); err != nil {
		return Session{}, err
	}
	change := Change{Session: k.session.Clone()}
	if err := edit(&change); err != nil {
		return Session{}, err
	}
	k.session, k.events = change.Session.Clone(), append(k.events, change.Events...)
	for _, seq := range change.Superseded {
		k.superseded[seq] = true
	}
	if change.Delete {
		delete(m.byID, id)
		m.listed = slices.DeleteFunc(m.listed, func(other *storedSession) bool { return other == k })
	}
	if change.Release || change.Delete {
		m.Abandon(lease)
	}
	m.Send(change.Signal(lease))
	return change.Session, nil
}

// Events implements Store.
func (m *Memory) Events(_ context.Context, id string, q EventQuery) ([]Event, bool, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	k := m.byID[id]
	if k == nil {
		return nil, false, ErrNotFound
	}
	events := k.events
	if q.Before > 0 {
		events = events[:min(q.Before-1, int64(len(events)))]
	}
	events = events[min(q.After, int64(len(events))):]
	walk := slices.All(events)
	if q.Descending {
		walk = slices.Backward(events)
	}
	page := Page{Limit: q.Limit}
	for _, e := range walk {
		wanted := (q.Superseded || !k.superseded[e.Seq]) && q.At.holds(e.At) && (len(q.Types) == 0 || slices.Contains(q.Types, e.Type))
		if wanted && !page.Add(e) {
			break
		}
	}
	return page.Events, page.More, nil
}

// Acquire implements Store.
func (m *Memory) Acquire(ctx context.Context, id string) (*Lease, error) {
	if _, err := m.Get(ctx, id); err != nil {
		return nil, err
	}
	return m.Grant(id)
}

// Unattended implements Store.
func (m *Memory) Unattended(_ context.Context, now time.Time) ([]string, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var ids []string
	for _, k := range m.listed {
		if due := k.session.Due; !due.IsZero() && !due.After(now) && !m.Covers(k.session.ID) {
			ids = append(ids, k.session.ID)
		}
	}
	return ids, nil
}

// ID implements Store.
func (m *Memory) ID() string { return m.id }

// Ping implements Store.
func (m *Memory) Ping(context.Context) error { return nil }

// Close implements Store.
func (m *Memory) Close() error { return nil }
