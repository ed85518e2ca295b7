package archive

import (
	"context"
	"database/sql"
	"fmt"
)

// migrations[n] takes the archive from version n to n+1. Never change one that was released.
//
// A session's events lie in blocks, compressed. The two indexes hold words and no text. A
// row of event_words is one event: its id is the block's, and then the event's place in it.
// A session's source is an identity, whose latest name is in sources. told has a row once the user knows that events are kept.
var migrations = []string{`
	CREATE TABLE sessions (
		id INTEGER PRIMARY KEY, source TEXT NOT NULL, session TEXT NOT NULL, origin TEXT NOT NULL,
		coverage INTEGER NOT NULL, events INTEGER NOT NULL DEFAULT 0, last_event INTEGER NOT NULL,
		sub_agents INTEGER NOT NULL DEFAULT FALSE, summary BLOB NOT NULL, heading TEXT NOT NULL,
		UNIQUE (source, session)
	);
	CREATE INDEX sessions_by_coverage ON sessions (coverage, last_event);
	CREATE INDEX sessions_with_gaps ON sessions (source, session, coverage) WHERE coverage > 0 OR sub_agents;
	CREATE TABLE blocks (id INTEGER PRIMARY KEY, session INTEGER NOT NULL, first INTEGER NOT NULL, keys BLOB NOT NULL, bodies BLOB NOT NULL);
	CREATE UNIQUE INDEX blocks_by_session ON blocks (session, first);
	CREATE VIRTUAL TABLE event_words USING fts5(words, content='', columnsize=0, detail=none, tokenize=ascii);
	CREATE VIRTUAL TABLE session_words USING fts5(words, content='', columnsize=0, detail=none, tokenize=ascii);
	INSERT INTO event_words (event_words, rank) VALUES ('secure-delete', 1);
	INSERT INTO event_words (event_words, rank) VALUES ('hashsize', 4000000);
	INSERT INTO session_words (session_words, rank) VALUES ('secure-delete', 1);`, `
	CREATE TABLE sources (identity TEXT PRIMARY KEY, name TEXT NOT NULL, used INTEGER NOT NULL, as_of INTEGER NOT NULL);
	INSERT INTO sources SELECT DISTINCT 'v1:' || origin || ':' || source, source, unixepoch(), 0 FROM sessions;
	UPDATE sessions SET source = 'v1:' || origin || ':' || source;
	ALTER TABLE sessions DROP COLUMN origin;
	CREATE TABLE told (at INTEGER NOT NULL);
	INSERT INTO told SELECT unixepoch() FROM sessions LIMIT 1;`,
}

// migrate brings the file up to this release's version.
func (d *database) migrate(ctx context.Context, journal string) error {
	var version int
	if err := d.writer.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version > len(migrations) {
		return fmt.Errorf("it is of version %d, and this release reads %d: upgrade, or run 'blaiseboard archive clear'", version, len(migrations))
	}
	if version == 0 {
		if _, err := d.writer.ExecContext(ctx, `PRAGMA auto_vacuum = incremental`); err != nil {
			return err
		}
	}
	if _, err := d.writer.ExecContext(ctx, `PRAGMA journal_mode = `+journal); err != nil {
		return err
	}
	for next := version; next < len(migrations); next++ {
		err := d.change(ctx, func(tx *change) error {
			return tx.exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[next], next+1))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// change is one transaction.
type change struct {
	exec  func(statement string, args ...any) error
	query func(statement string, args ...any) *sql.Row
	// index holds what is to be done to event_words. It is done last and in order, which is far quicker.
	index []indexChange
}

func (d *database) change(ctx context.Context, work func(*change) error) error {
	tx, err := d.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to roll back.
	statements := &preparer{tx: tx, prepared: map[string]*sql.Stmt{}}
	c := &change{
		exec:  func(statement string, args ...any) error { return statements.exec(ctx, statement, args) },
		query: func(statement string, args ...any) *sql.Row { return statements.query(ctx, statement, args) },
	}
	if err := work(c); err != nil {
		return err
	}
	if err := c.applyIndex(); err != nil {
		return err
	}
	return tx.Commit()
}

// preparer prepares each statement of a transaction once. They are closed with the transaction.
//
// It does not pass the context on to each statement, since the driver would start a goroutine to watch it.
type preparer struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

func (p *preparer) prepare(ctx context.Context, statement string) (*sql.Stmt, error) {
	if p.prepared[statement] == nil {
		prepared, err := p.tx.PrepareContext(ctx, statement)
		if err != nil {
			return nil, err
		}
		p.prepared[statement] = prepared
	}
	return p.prepared[statement], ctx.Err()
}

func (p *preparer) exec(ctx context.Context, statement string, args []any) error {
	prepared, err := p.prepare(ctx, statement)
	if err == nil {
		_, err = prepared.ExecContext(context.WithoutCancel(ctx), args...)
	}
	return err
}

func (p *preparer) query(ctx context.Context, statement string, args []any) *sql.Row {
	prepared, err := p.prepare(ctx, statement)
	if err != nil {
		return p.tx.QueryRowContext(ctx, statement, args...) // The row carries the same error.
	}
	return prepared.QueryRowContext(context.WithoutCancel(ctx), args...)
}
