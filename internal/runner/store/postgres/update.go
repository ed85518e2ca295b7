package postgres

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/sqltext"
)

const (
	// groupLimit bounds the writes in one transaction.
	groupLimit = 256
	// committers is how many groups can be under way. One is made ready while another waits for the disk.
	committers = 2
)

const (
	// Each statement must see what was committed while the one before it waited for a lock.
	begin        = `BEGIN ISOLATION LEVEL READ COMMITTED`
	lockSessions = `SELECT id, record FROM blaise_sessions WHERE id = ANY($1)`
	liveLeases   = `SELECT session, epoch FROM blaise_leases WHERE session = ANY($1) AND expires > clock_timestamp()`
)

var (
	errClosed = errors.New("the store is closed")
	// errWriteAlone is the outcome of a write that would have held its group up. Its edit has not run.
	errWriteAlone = errors.New("the write needs a transaction of its own")
)

// write is one call of Update.
type write struct {
	id     string
	lease  *store.Lease
	change store.Change
	err    error
	done   chan struct{}
	// loaded is set once the session has been found.
	loaded bool

	// mu is held while edit runs. Edit is nil once the caller has stopped waiting.
	mu   sync.Mutex
	edit func(*store.Change) error
}

// Update implements store.Store. The writes that arrive during one commit share the next, which is what makes durable events cheap.
func (s *Store) Update(ctx context.Context, id string, lease *store.Lease, edit func(*store.Change) error) (store.Session, error) {
	w := &write{id: id, lease: lease, edit: edit, done: make(chan struct{})}
	err := s.submit(ctx, w)
	if errors.Is(err, errWriteAlone) {
		err = s.untilUnlocked(ctx, func(ctx context.Context, mayWait bool) error {
			s.commit(ctx, []*write{w}, true, mayWait)
			if errors.Is(w.err, store.ErrNotFound) && !mayWait && !w.loaded {
				return whySkipped(ctx, s.pool, id)
			}
			return w.err
		})
	}
	if err != nil {
		return store.Session{}, err
	}
	if w.change.Release || w.change.Delete {
		s.Abandon(lease)
	}
	return w.change.Session, nil
}

func (s *Store) submit(ctx context.Context, w *write) error {
	for queue := s.writes; ; queue = nil {
		var err error
		select {
		case queue <- w:
			continue
		case <-w.done:
			return w.err
		case <-s.closed:
			err = errClosed
		case <-ctx.Done():
			err = ctx.Err()
		}
		w.abandon()
		return err
	}
}

// abandon makes sure that the edit does not run after Update has returned.
func (w *write) abandon() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.edit = nil
}

func (w *write) runEdit() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.edit == nil {
		return context.Canceled
	}
	return w.edit(&w.change)
}

func (s *Store) commitGroups(ctx context.Context) {
	for {
		select {
		case first := <-s.writes:
			group := s.gather(first)
			s.commit(ctx, group, false, false)
			for _, w := range group {
				close(w.done)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (s *Store) gather(first *write) []*write {
	group := []*write{first}
	for len(group) < groupLimit {
		select {
		case next := <-s.writes:
			group = append(group, next)
		default:
			return group
		}
	}
	return group
}

// commit gives each write its outcome, in two round trips. Only a write that is alone may wait
// for a session that another transaction has locked, so a frozen instance stalls no other session.
func (s *Store) commit(ctx context.Context, group []*write, alone, mayWait bool) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		failAll(group, err)
		return
	}
	defer conn.Release() // The pool closes a connection that is still in a transaction.
	locked, err := lockAll(ctx, conn, group, mayWait)
	if err != nil && !alone {
		err = errWriteAlone // One bad id must not fail the others.
	}
	if err != nil {
		failAll(group, err)
		return
	}
	var changes changeSet
	for _, w := range group {
		w.err = locked.load(w, alone)
		if w.err == nil {
			w.err = w.runEdit()
		}
		if w.err == nil {
			w.err = changes.add(&w.change, w.lease)
		}
	}
	batch := changes.statements(s.channel())
	batch.Queue(`COMMIT`)
	err = conn.SendBatch(ctx, batch).Close()
	for _, w := range group {
		w.err = cmp.Or(w.err, err)
	}
}

func failAll(group []*write, err error) {
	for _, w := range group {
		w.err = err
	}
}

// lockedSessions is what a transaction read under its locks, by session.
type lockedSessions struct {
	records map[string][]byte
	epochs  map[string]int64
}

// lockAll begins a transaction and takes the sessions' rows. Writers and would-be holders all
// take them, so a lease that a writer has checked cannot change hands before that writer commits.
func lockAll(ctx context.Context, conn *pgxpool.Conn, group []*write, wait bool) (lockedSessions, error) {
	ids := make([]string, len(group))
	for i, w := range group {
		ids[i] = w.id
	}
	locked := lockedSessions{records: map[string][]byte{}, epochs: map[string]int64{}}
	batch := &pgx.Batch{}
	batch.Queue(begin)
	batch.Queue(lockSessions+forUpdate(wait), ids).Query(readInto(locked.records))
	batch.Queue(liveLeases, ids).Query(readInto(locked.epochs))
	return locked, conn.SendBatch(ctx, batch).Close()
}

// readInto reads rows of a session's id and one value.
func readInto[T any](values map[string]T) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		for rows.Next() {
			var id string
			var value T
			if err := rows.Scan(&id, &value); err != nil {
				return err
			}
			values[id] = value
		}
		return rows.Err()
	}
}

// load gives a write its session. A record is given out once, so a second write to that session goes alone, afterwards.
func (l lockedSessions) load(w *write, alone bool) (err error) {
	record, found := l.records[w.id]
	delete(l.records, w.id)
	switch {
	case !found && alone:
		return store.ErrNotFound
	case !found:
		return errWriteAlone
	case w.lease != nil && (w.lease.Session != w.id || l.epochs[w.id] != w.lease.Epoch):
		return store.ErrLeaseLost
	}
	w.loaded = true
	w.change.Session, err = sqltext.Decode(record)
	return err
}
