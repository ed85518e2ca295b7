package archive

import (
	"context"
	"database/sql"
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

// collect gives every row of a query.
func collect[T any](ctx context.Context, a *Archive, scan func(func(...any) error) (T, error), query string, args ...any) (all []T, err error) {
	err = a.use(ctx, func(db *database) error {
		rows, err := db.reader.QueryContext(ctx, query, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for all = nil; rows.Next(); {
			next, err := scan(rows.Scan)
			if err != nil {
				return err
			}
			all = append(all, next)
		}
		return rows.Err()
	})
	return all, err
}

func (a *Archive) sessionsWhere(ctx context.Context, condition string, args ...any) ([]Session, error) {
	return collect(ctx, a, scanSession, `SELECT `+sessionColumns+` FROM sessions WHERE `+condition, args...)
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
func (a *Archive) Gaps(ctx context.Context) ([]Gap, error) {
	scanGap := func(scan func(...any) error) (gap Gap, err error) {
		err = scan(&gap.Key.Source, &gap.Key.ID, &gap.Coverage)
		return gap, err
	}
	return collect(ctx, a, scanGap, `SELECT `+sourceName+`, session, coverage FROM sessions WHERE coverage > 0 OR sub_agents`)
}
