package postgres

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/sqltext"
)

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func query[T any](ctx context.Context, db querier, q sqltext.Statement, read func(sqltext.Rows) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	rows, _ := db.Query(ctx, q.SQL, q.Args...) // The rows carry the error.
	defer rows.Close()
	return read(rows)
}

func (s *Store) transact(ctx context.Context, run func(context.Context, pgx.Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	// Each statement must see what was committed while the one before it waited for a lock.
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error { return run(ctx, tx) })
}

// lock takes the session's row. Writers and would-be holders all take it, so a
// lease that a writer has checked cannot change hands before that writer commits.
func lock(ctx context.Context, tx pgx.Tx, id string) (store.Session, error) {
	return query(ctx, tx, sqltext.Statement{SQL: sqltext.SelectSession + " FOR UPDATE", Args: []any{id}}, sqltext.Session)
}

func batchOf(change *store.Change, isNew bool) (*pgx.Batch, error) {
	statements, err := sqltext.Writes(change, isNew)
	batch := &pgx.Batch{}
	for _, statement := range statements {
		batch.Queue(statement.SQL, statement.Args...)
	}
	return batch, err
}

// Create implements store.Store.
func (s *Store) Create(ctx context.Context, change *store.Change) error {
	batch, err := batchOf(change, true)
	if err != nil {
		return err
	}
	return s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error { return tx.SendBatch(ctx, batch).Close() })
}

// Update implements store.Store.
func (s *Store) Update(ctx context.Context, id string, lease *store.Lease, edit func(*store.Change) error) (store.Session, error) {
	var change store.Change
	err := s.transact(ctx, func(ctx context.Context, tx pgx.Tx) (err error) {
		if change.Session, err = lock(ctx, tx, id); err != nil {
			return err
		}
		if err := checkLease(ctx, tx, lease); err != nil {
			return err
		}
		if err := edit(&change); err != nil {
			return err
		}
		batch, err := batchOf(&change, false)
		if err != nil {
			return err
		}
		if change.Release || change.Delete {
			batch.Queue(`DELETE FROM blaise_leases WHERE session = $1`, id)
		}
		signal, _ := json.Marshal(change.Signal(lease))
		batch.Queue(notify, s.channel(), string(signal))
		return tx.SendBatch(ctx, batch).Close()
	})
	if err != nil {
		return store.Session{}, err
	}
	if change.Release || change.Delete {
		s.Abandon(lease)
	}
	return change.Session, nil
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, id string) (store.Session, error) {
	return query(ctx, s.pool, sqltext.Statement{SQL: sqltext.SelectSession, Args: []any{id}}, sqltext.Session)
}

// List implements store.Store.
func (s *Store) List(ctx context.Context, q store.ListQuery) ([]store.Session, error) {
	return query(ctx, s.pool, sqltext.List(q), sqltext.Sessions)
}

// Events implements store.Store.
func (s *Store) Events(ctx context.Context, id string, q store.EventQuery) ([]store.Event, bool, error) {
	page, err := query(ctx, s.pool, withinPageBytes(sqltext.Events(id, q), q.Descending), func(rows sqltext.Rows) (store.Page, error) { return sqltext.Page(rows, q.Limit) })
	if err == nil && len(page.Events) == 0 {
		_, err = s.Get(ctx, id)
	}
	return page.Events, page.More, err
}

// withinPageBytes stops a query one row past a full page. The server would otherwise send every row, however large.
func withinPageBytes(q sqltext.Statement, descending bool) sqltext.Statement {
	order := "ORDER BY seq"
	if descending {
		order += " DESC"
	}
	q.SQL = fmt.Sprintf(`SELECT seq, type, at, body FROM (
		SELECT *, sum(octet_length(body)) OVER (%[2]s ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING) AS earlier FROM (%[1]s) matching
	) sized WHERE coalesce(earlier, 0) < %[3]d %[2]s`, q.SQL, order, store.PageBytes)
	return q
}
