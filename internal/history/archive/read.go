package archive

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"time"

	"blaiseboard/model"
)

const sourceName = `(SELECT name FROM sources WHERE identity = source)`

const sessionColumns = `source, ` + sourceName + `, session, coverage, last_event, summary`

func scanSession(scan func(...any) error) (s Session, err error) {
	var lastEvent int64
	err = scan(&s.Source, &s.Key.Source, &s.Key.ID, &s.Coverage, &lastEvent, &s.Summary)
	s.LastEvent = time.Unix(lastEvent, 0)
	return s, err
}

// eachRow calls take for each row of a query, until that returns false.
func (d *database) eachRow(ctx context.Context, take func(*sql.Rows) (bool, error), query string, args ...any) error {
	rows, err := d.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if more, err := take(rows); err != nil || !more {
			return err
		}
	}
	return rows.Err()
}

func (a *Archive) sessionsWhere(ctx context.Context, condition string, args ...any) (sessions []Session, err error) {
	err = a.use(ctx, func(db *database) error {
		sessions = nil
		return db.eachRow(ctx, func(rows *sql.Rows) (bool, error) {
			s, err := scanSession(rows.Scan)
			sessions = append(sessions, s)
			return true, err
		}, `SELECT `+sessionColumns+` FROM sessions WHERE `+condition, args...)
	})
	return sessions, err
}

// Sessions returns every session.
func (a *Archive) Sessions(ctx context.Context) ([]Session, error) {
	return a.sessionsWhere(ctx, `TRUE`)
}

// Stats says how much an archive holds.
type Stats struct {
	Bytes  int64
	Events int
	// Sessions counts them by their [Coverage].
	Sessions [Removed + 1]int
	// Oldest is the last event of the session that has been quiet longest, or zero.
	Oldest time.Time
}

// Stats looks at the archive.
func (a *Archive) Stats(ctx context.Context) (stats Stats, err error) {
	err = a.use(ctx, func(db *database) error {
		var oldest sql.NullInt64
		err := db.reader.QueryRowContext(ctx, `SELECT coalesce(sum(events), 0),
			count(*) FILTER (WHERE coverage = ?1), count(*) FILTER (WHERE coverage = ?2), count(*) FILTER (WHERE coverage = ?3),
			min(last_event) FILTER (WHERE events > 0) FROM sessions`, Whole, Partial, Removed).
			Scan(&stats.Events, &stats.Sessions[Whole], &stats.Sessions[Partial], &stats.Sessions[Removed], &oldest)
		if oldest.Valid {
			stats.Oldest = time.Unix(oldest.Int64, 0)
		}
		return err
	})
	for _, suffix := range []string{"", "-wal"} {
		if file, err := os.Stat(a.config.Path + suffix); err == nil {
			stats.Bytes += file.Size()
		}
	}
	return stats, err
}

// Gap is a session of which the archive lacks something. Where it is [Whole], that is its sub-agents' own logs.
type Gap struct {
	Key      model.SessionKey
	Coverage Coverage
}

// Gaps returns every gap.
func (a *Archive) Gaps(ctx context.Context) (gaps []Gap, err error) {
	err = a.use(ctx, func(db *database) error {
		gaps = nil
		return db.eachRow(ctx, func(rows *sql.Rows) (bool, error) {
			var gap Gap
			err := rows.Scan(&gap.Key.Source, &gap.Key.ID, &gap.Coverage)
			gaps = append(gaps, gap)
			return true, err
		}, `SELECT `+sourceName+`, session, coverage FROM sessions WHERE coverage > 0 OR sub_agents`)
	})
	return gaps, err
}

// Check reads the whole file, and says what is wrong with it.
func (a *Archive) Check(ctx context.Context) error {
	db, _, err := a.current(ctx)
	if err != nil {
		return err
	}
	var verdict string
	if err := db.reader.QueryRowContext(ctx, `PRAGMA integrity_check`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return errors.New(verdict)
}
