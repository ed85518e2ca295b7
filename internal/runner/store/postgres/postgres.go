package postgres

import (
	"context"
	"errors"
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
func lock(ctx context.Context, tx pgx.Tx, id string, mayWait bool) error {
	_, err := get(ctx, tx, id, forUpdate(mayWait))
	if errors.Is(err, store.ErrNotFound) && !mayWait {
		return whySkipped(ctx, tx, id)
	}
	return err
}

func forUpdate(mayWait bool) string {
	if mayWait {
		return " FOR UPDATE"
	}
	return " FOR UPDATE SKIP LOCKED"
}

func get(ctx context.Context, db querier, id, locking string) (store.Session, error) {
	return query(ctx, db, sqltext.Statement{SQL: sqltext.SelectSession + locking, Args: []any{id}}, sqltext.Session)
}

// Create implements store.Store.
func (s *Store) Create(ctx context.Context, change *store.Change) error {
	batch := &pgx.Batch{}
	if err := queueAlone(batch, change, true); err != nil {
		return err
	}
	return s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error { return tx.SendBatch(ctx, batch).Close() })
}

// queueAlone adds a change to a batch as statements of its own.
func queueAlone(batch *pgx.Batch, change *store.Change, isNew bool) error {
	statements, err := sqltext.Writes(change, isNew)
	for i := 0; i < len(statements) && err == nil; i++ {
		batch.Queue(statements[i].SQL, statements[i].Args...)
	}
	return err
}

// Get implements store.Store.
func (s *Store) Get(ctx context.Context, id string) (store.Session, error) {
	return get(ctx, s.pool, id, "")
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
