package archive

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"blaiseboard/internal/sys/disk"
)

const (
	// busyTimeout is how long a statement waits for another process.
	busyTimeout = 10 * time.Second
	// checkpointTimeout is shorter, since other processes cannot write while a checkpoint waits.
	checkpointTimeout = 200 * time.Millisecond
)

// ErrStillRead says that what was erased is still in the file, since a read that began before has not ended.
var ErrStillRead = errors.New("another process is reading the archive")

// networkName is replaced in tests.
var networkName = disk.Network

// journalMode avoids the write-ahead log on a network's file system, where its shared memory does not work.
func journalMode(path string) string {
	if networkName(filepath.Dir(path)) != "" {
		return "delete"
	}
	return "wal"
}

func setBusyTimeout(timeout time.Duration) string {
	return fmt.Sprintf("PRAGMA busy_timeout = %d", timeout.Milliseconds())
}

// shrink gives free pages back, and empties the write-ahead log. Until then, that and the file may hold what was erased.
func (d *database) shrink(ctx context.Context) error {
	conn, err := d.writer.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `PRAGMA incremental_vacuum`); err != nil {
		return err
	}
	// The connection goes back to the pool, so its time limit is put back even if the context has ended.
	ctx = context.WithoutCancel(ctx)
	if _, err := conn.ExecContext(ctx, setBusyTimeout(checkpointTimeout)); err != nil {
		return err
	}
	var busy, pages, moved int
	err = conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(truncate)`).Scan(&busy, &pages, &moved)
	if err == nil && busy != 0 {
		err = ErrStillRead
	}
	_, restoreErr := conn.ExecContext(ctx, setBusyTimeout(busyTimeout))
	return errors.Join(err, restoreErr)
}

// tryToShrink leaves the rest to the next [Archive.Prune], if a reader is in the way.
func (d *database) tryToShrink(ctx context.Context) error {
	if err := d.shrink(ctx); !errors.Is(err, ErrStillRead) {
		return err
	}
	return nil
}
