package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/sys/disk"
)

const (
	busyTimeout = 10 * time.Second
	// scrubPatience is how long a scrub may hold the writes up for a reader, and scrubRetry how soon it then tries again.
	scrubPatience = 250 * time.Millisecond
	scrubRetry    = 5 * time.Second
)

// networkName is replaced in tests, which cannot mount anything.
var networkName = disk.Network

// journalMode avoids the write-ahead log where it cannot work, since it needs shared memory.
func journalMode(path string) string {
	if networkName(filepath.Dir(path)) != "" {
		return "journal_mode(DELETE)"
	}
	return "journal_mode(WAL)"
}

// allowShrinking rewrites a store that cannot give space back yet. With no room for that, it is tried at the next start.
func allowShrinking(ctx context.Context, db *sql.DB) {
	var mode int
	if db.QueryRowContext(ctx, "PRAGMA auto_vacuum").Scan(&mode) == nil && mode == 0 {
		_, _ = db.ExecContext(ctx, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
	}
}

// scrub gives back the space of what was deleted, and empties the write-ahead log, which
// still holds its text. It reports false if a reader was in the way.
func scrub(db *sql.DB) bool {
	waitFor := func(limit time.Duration) { _, _ = db.Exec(fmt.Sprint("PRAGMA busy_timeout = ", limit.Milliseconds())) }
	waitFor(scrubPatience)
	defer waitFor(busyTimeout)
	if _, err := db.Exec("PRAGMA incremental_vacuum"); err != nil {
		return false
	}
	var busy, frames, copied int
	return db.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &copied) == nil && busy == 0
}

// checkStillThere notices a store that was removed. SQLite would go on writing to a file that nobody can open again.
func (s *Store) checkStillThere() error {
	if now, err := os.Stat(s.path); err == nil && os.SameFile(s.file, now) {
		return nil
	}
	return fmt.Errorf("%w, so it accepts nothing more: %s is not the file that it opened; restart it", store.ErrGone, s.path)
}

// openEachReader makes the pool's connections now, so that none can fail later for want of a descriptor, or open another file.
func openEachReader(ctx context.Context, db *sql.DB) error {
	for range readers {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		if _, err := versionOf(conn.QueryRowContext(ctx, "PRAGMA user_version")); err != nil {
			return err
		}
	}
	return nil
}
