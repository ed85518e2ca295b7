package archive

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"blaiseboard/model"
)

// Key names a session in the archive.
type Key struct {
	Source model.SourceID
	ID     string
}

// Former is what an archive of version 1 knew a source by. Key is empty unless it is a fixed one.
type Former struct{ Name, URL, Workspace, Key string }

// identity is what the migration called such a source. It had only the digest, and so could not give the true one.
func (f Former) identity() string {
	origin := sha256.Sum256([]byte(strings.Join([]string{f.Name, f.URL, f.Workspace, f.Key}, "\x00")))
	return fmt.Sprintf("v1:%x:%s", origin[:8], f.Name)
}

// SessionsOf returns the sessions of one source, and when a board last vouched for its quiet ones, if any has.
// It first moves to that source whatever is still stored under its former identity.
func (a *Archive) SessionsOf(ctx context.Context, source model.SourceID, former Former) (sessions []Session, asOf time.Time, err error) {
	err = a.use(ctx, func(db *database) error {
		var unmoved bool
		var seconds int64
		err := db.reader.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sessions WHERE source = ?),
			coalesce((SELECT as_of FROM sources WHERE identity = ?), 0)`, former.identity(), source).Scan(&unmoved, &seconds)
		if seconds > 0 {
			asOf = time.Unix(seconds, 0)
		}
		if !unmoved {
			return err
		}
		return transact(ctx, db.writer, func(tx *transaction) error {
			if err := tx.noteSource(source, former.Name, 0); err != nil {
				return err
			}
			return tx.exec(`UPDATE OR IGNORE sessions SET source = ? WHERE source = ?`, source, former.identity())
		})
	})
	if err == nil {
		sessions, err = a.sessionsWhere(ctx, `+source = ?`, source)
	}
	return sessions, asOf, err
}

// NoteSources keeps what a board calls its sources, and for one that watches them, how fresh their quiet rows are.
func (a *Archive) NoteSources(ctx context.Context, sources []model.Health, watched bool) error {
	return a.use(ctx, func(db *database) error {
		return transact(ctx, db.writer, func(tx *transaction) error {
			for _, source := range sources {
				var asOf int64
				if watched && !source.Since.IsZero() {
					asOf = source.QuietAsOf.Unix()
				}
				if err := tx.noteSource(source.ID, source.Name, asOf); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (t *transaction) noteSource(source model.SourceID, name string, asOf int64) error {
	return t.exec(`INSERT INTO sources (identity, name, used, as_of) VALUES (?1, ?2, unixepoch(), ?3)
		ON CONFLICT DO UPDATE SET name = ?2, used = unixepoch(), as_of = max(as_of, ?3)`, source, name, asOf)
}
