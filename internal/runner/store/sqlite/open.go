// Package sqlite is the embedded store: one file, for one runner at a time.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // The driver.

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/runner/store/sqltext"
)

// FileName is the store's file in its directory.
const FileName = "sessions.db"

const readers = 4

// migrations[n] takes the store from version n to n+1. Never change one that was released.
var migrations = []string{`
	CREATE TABLE blaise_store (id TEXT NOT NULL);
	CREATE TABLE blaise_sessions (
		id TEXT PRIMARY KEY, created INTEGER NOT NULL, status TEXT NOT NULL, agent TEXT NOT NULL,
		archived INTEGER NOT NULL, erased INTEGER NOT NULL, due INTEGER, record BLOB NOT NULL
	);
	CREATE INDEX blaise_sessions_created ON blaise_sessions (created, id);
	CREATE INDEX blaise_sessions_due ON blaise_sessions (due) WHERE due IS NOT NULL;
	CREATE TABLE blaise_events (
		session TEXT NOT NULL, seq INTEGER NOT NULL, type TEXT NOT NULL, at INTEGER NOT NULL,
		superseded INTEGER NOT NULL DEFAULT FALSE, body BLOB NOT NULL, PRIMARY KEY (session, seq)
	);`,
	// From version 2 a session may have a named agent, which a runner of version 1 would replace with its own.
	`ALTER TABLE blaise_store ADD COLUMN health_checks INTEGER NOT NULL DEFAULT 0`,
}

// Open opens the store in a directory, or makes it. It refuses a store that another runner has open.
func Open(ctx context.Context, dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &Store{lock: flock.New(filepath.Join(dir, "lock"))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the store in %s, as on a network's file system with no locks: give a --state on a local disk: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another runner is using the store in %s: stop it, give this one its own --state, or share a PostgreSQL --store", dir)
	}
	path := filepath.Join(dir, FileName)
	if err := s.openWriter(ctx, path); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), s.Close())
	}
	return s, nil
}

// Inspect opens a store to read it, whether or not a runner has it open.
func Inspect(ctx context.Context, dir string) (*Store, error) {
	path := filepath.Join(dir, FileName)
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("no runner has kept sessions here: %w", err)
	}
	s := &Store{}
	if err := s.openReaders(ctx, path); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), s.Close())
	}
	return s, nil
}

func connect(path string, connections int, pragmas ...string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"_pragma": append(pragmas, fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()))}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}).String())
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return db, err
}

func (s *Store) openWriter(ctx context.Context, path string) error {
	// SQLite would make the file readable by everyone, and gives its log the same mode.
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	s.path = path
	s.file, err = file.Stat()
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	db, err := connect(path, 1, journalMode(path), "synchronous(FULL)", "fullfsync(1)", "secure_delete(1)")
	if err != nil {
		return err
	}
	if s.writer, err = startWriter(ctx, db, s); err != nil {
		return errors.Join(err, db.Close())
	}
	return s.openReaders(ctx, path)
}

func (s *Store) openReaders(ctx context.Context, path string) (err error) {
	if s.db, err = connect(path, readers, "query_only(1)"); err != nil {
		return err
	}
	if err := openEachReader(ctx, s.db); err != nil {
		return err
	}
	return s.db.QueryRowContext(ctx, sqltext.SelectStoreID).Scan(&s.id)
}

func versionOf(row *sql.Row) (version int, err error) {
	if err = row.Scan(&version); err == nil && (version < 0 || version > len(migrations)) {
		err = sqltext.TooNew(version, len(migrations))
	}
	return version, err
}

func migrate(ctx context.Context, db *sql.DB) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	version, err := versionOf(tx.QueryRowContext(ctx, "PRAGMA user_version"))
	for ; err == nil && version < len(migrations); version++ {
		_, err = tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", migrations[version], version+1))
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, sqltext.InsertStoreID, ids.New("store"))
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}
