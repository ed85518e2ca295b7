package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/sqltext"
)

// Store implements store.Store.
type Store struct {
	store.Signals
	store.LocalLeases
	id   string
	db   *sql.DB
	lock *flock.Flock
	// file is what path led to when the store was opened.
	path string
	file os.FileInfo
	// writer is nil in a store that is only inspected.
	writer *writer
}

func query[T any](ctx context.Context, db *sql.DB, q sqltext.Statement, read func(sqltext.Rows) (T, error)) (T, error) {
	rows, err := db.QueryContext(ctx, q.SQL, q.Args...)
	if err != nil {
		var none T
		return none, err
	}
	defer rows.Close()
	return read(rows)
}

// Create implements store.Store.
func (s *Store) Create(ctx context.Context, change *store.Change) error {
	return s.writer.submit(ctx, &write{change: *change})
}

// Update implements store.Store.
func (s *Store) Update(ctx context.Context, id string, lease *store.Lease, edit func(*store.Change) error) (store.Session, error) {
	w := &write{id: id, lease: lease, edit: edit}
	if err := s.writer.submit(ctx, w); err != nil {
		return store.Session{}, err
	}
	return w.change.Session, nil
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, id string) (store.Session, error) {
	return query(ctx, s.db, sqltext.Statement{SQL: sqltext.SelectSession, Args: []any{id}}, sqltext.Session)
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, q store.ListQuery) ([]store.Session, error) {
	return query(ctx, s.db, sqltext.List(q), sqltext.Sessions)
}

// Events implements store.Store.
func (s *Store) Events(ctx context.Context, id string, q store.EventQuery) ([]store.Event, bool, error) {
	page, err := query(ctx, s.db, sqltext.Events(id, q), func(rows sqltext.Rows) (store.Page, error) { return sqltext.Page(rows, q.Limit) })
	if err == nil && len(page.Events) == 0 {
		_, err = s.Get(ctx, id)
	}
	return page.Events, page.More, err
}

// Acquire implements store.Store.
func (s *Store) Acquire(ctx context.Context, id string) (*store.Lease, error) {
	if _, err := s.Get(ctx, id); err != nil {
		return nil, err
	}
	return s.Grant(id)
}

// Unattended implements store.Store.
func (s *Store) Unattended(ctx context.Context, now time.Time) ([]string, error) {
	ids, err := query(ctx, s.db, sqltext.Statement{SQL: sqltext.SelectDue, Args: []any{now.UnixMicro()}}, sqltext.Words)
	return slices.DeleteFunc(ids, s.Covers), err
}

// ID implements store.Store.
func (s *Store) ID() string { return s.id }

// Ping implements store.Store.
func (s *Store) Ping(ctx context.Context) error {
	return s.writer.submit(ctx, &write{healthCheck: true})
}

// Close implements store.Store.
func (s *Store) Close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.writer != nil {
		err = errors.Join(err, s.writer.close())
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Unlock())
	}
	return err
}
