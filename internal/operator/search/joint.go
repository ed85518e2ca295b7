package search

import (
	"context"
	"slices"
	"time"

	"blaiseboard/model"
)

// Joint is an index together with some logs that it does not hold, which are scanned.
type Joint struct {
	Index
	Others *Logs
}

// Sessions implements [Corpus].
func (j Joint) Sessions(ctx context.Context) ([]*model.Row, error) {
	indexed, err := j.Index.Sessions(ctx)
	return slices.Concat(indexed, j.Others.sessions), err
}

// Log implements [Corpus].
func (j Joint) Log(ctx context.Context, key model.SessionKey) (model.Log, error) {
	if log, has := j.Others.logs[key]; has {
		return log, nil
	}
	return j.Index.Log(ctx, key)
}

// Gaps implements [Corpus].
func (j Joint) Gaps(ctx context.Context) (Gaps, error) {
	others, _ := j.Others.Gaps(ctx) // It never fails.
	gaps, err := j.Index.Gaps(ctx)
	return Gaps{Uncovered: gaps.Uncovered + others.Uncovered, SubAgents: gaps.SubAgents + others.SubAgents}, err
}

// FindEvents implements [Index].
func (j Joint) FindEvents(ctx context.Context, lookup Lookup) error {
	for _, s := range j.Others.sessions {
		if !lookup.Wanted(s) {
			continue
		}
		log := j.Others.logs[s.Key()]
		for i := log.Len() - 1; i >= 0 && ctx.Err() == nil; i-- {
			if !log.Mark(i).Bookkeeping {
				lookup.Each(s, log.Event(i))
			}
		}
	}
	return j.Index.FindEvents(ctx, lookup)
}

// FindSessions implements [Index].
func (j Joint) FindSessions(ctx context.Context, prefixes []string, since time.Time, each func(*model.Row)) error {
	for _, s := range j.Others.sessions {
		each(s)
	}
	return j.Index.FindSessions(ctx, prefixes, since, each)
}
