// Package archived lets a search or a review look at the archive.
package archived

import (
	"context"
	"encoding/json"
	"time"

	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/operator/search"
	"blaiseboard/model"
)

// Corpus is the archive's sessions, as a [search.Index].
type Corpus struct {
	Archive *archive.Archive
	// Includes, if set, selects which sessions are searched.
	Includes func(model.SessionKey) bool
}

func (c Corpus) includes(key model.SessionKey) bool { return c.Includes == nil || c.Includes(key) }

func sessionOf(stored archive.Session) *model.Row {
	row := &model.Row{Source: stored.Key.Source, SourceID: stored.Source, Link: model.Link{State: model.Recorded}}
	if json.Unmarshal(stored.Summary, &row.Summary) != nil {
		row.Summary = model.Summary{State: model.Unknown} // Its events can be searched all the same.
	}
	row.ID = stored.Key.ID
	return row
}

// Sessions implements [search.Corpus].
func (c Corpus) Sessions(ctx context.Context) ([]*model.Row, error) {
	all, err := c.Archive.Sessions(ctx)
	var sessions []*model.Row
	for _, stored := range all {
		if stored.Coverage < archive.Removed && c.includes(stored.Key) {
			sessions = append(sessions, sessionOf(stored))
		}
	}
	return sessions, err
}

// Log implements [search.Corpus].
func (c Corpus) Log(ctx context.Context, key model.SessionKey) (model.Log, error) {
	return c.Archive.LogByName(ctx, key)
}

// Gaps implements [search.Corpus].
func (c Corpus) Gaps(ctx context.Context) (search.Gaps, error) {
	all, err := c.Archive.Gaps(ctx)
	var gaps search.Gaps
	for _, gap := range all {
		switch {
		case !c.includes(gap.Key):
		case gap.Coverage == archive.Whole:
			gaps.SubAgents++
		default:
			gaps.Uncovered++
		}
	}
	return gaps, err
}

// FindEvents implements [search.Index].
func (c Corpus) FindEvents(ctx context.Context, lookup search.Lookup) error {
	sessions := map[model.SessionKey]*model.Row{}
	return c.Archive.FindEvents(ctx, archive.Lookup{
		Prefixes: lookup.Prefixes, Since: lookup.Since, TooOld: lookup.TooOld,
		Wanted: func(stored archive.Session) bool {
			sessions[stored.Key] = sessionOf(stored)
			return c.includes(stored.Key) && lookup.Wanted(sessions[stored.Key])
		},
		Each: func(key model.SessionKey, e model.Event) { lookup.Each(sessions[key], e) },
	})
}

// FindSessions implements [search.Index].
func (c Corpus) FindSessions(ctx context.Context, prefixes []string, since time.Time, each func(*model.Row)) error {
	return c.Archive.FindSessions(ctx, prefixes, since, func(stored archive.Session) {
		if c.includes(stored.Key) {
			each(sessionOf(stored))
		}
	})
}
