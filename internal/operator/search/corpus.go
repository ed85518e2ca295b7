package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// Corpus is the sessions that a search or a review looks at.
type Corpus interface {
	// Sessions returns them all.
	Sessions(context.Context) ([]*model.Row, error)
	Log(context.Context, model.SessionKey) (model.Log, error)
	Gaps(context.Context) (Gaps, error)
}

// Gaps counts the sessions that a corpus does not hold whole.
type Gaps struct {
	// Uncovered lack their events, or some of them. SubAgents lack only the logs of their sub-agents.
	Uncovered, SubAgents int
}

func (g Gaps) String() string {
	text := humanize.Count(g.Uncovered, "session") + " not covered"
	if g.SubAgents > 0 {
		text += ", nor the sub-agents of " + humanize.Count(g.SubAgents, "session")
	}
	return text
}

// Index is a corpus that can find words without reading everything. It may return false matches, but never misses a true
// one.
type Index interface {
	Corpus
	FindEvents(context.Context, Lookup) error
	// FindSessions gives the sessions whose own text has a word starting with each prefix. It may leave out those not active since a time.
	FindSessions(ctx context.Context, prefixes []string, since time.Time, each func(*model.Row)) error
}

// Lookup asks an [Index] for the events that have a word starting with each prefix.
type Lookup struct {
	Prefixes []string
	// Since, if set, lets the index leave out the events before it.
	Since time.Time
	// Wanted says whether to look into a session.
	Wanted func(*model.Row) bool
	// TooOld says whether events of some time are no longer needed. The index starts with the newest, so that it can stop early.
	TooOld func(time.Time) bool
	Each   func(*model.Row, model.Event)
}

// Logs is a corpus of logs that are already open.
type Logs struct {
	sessions []*model.Row
	logs     map[model.SessionKey]model.Log
}

// Add takes in one session. Its log may be nil.
func (l *Logs) Add(s *model.Row, log model.Log) {
	if l.logs == nil {
		l.logs = map[model.SessionKey]model.Log{}
	}
	if log == nil {
		log = model.Events{}
	}
	l.sessions, l.logs[s.Key()] = append(l.sessions, s), log
}

// Sessions implements [Corpus].
func (l *Logs) Sessions(context.Context) ([]*model.Row, error) {
	return l.sessions, nil
}

// Log implements [Corpus].
func (l *Logs) Log(_ context.Context, key model.SessionKey) (model.Log, error) {
	return l.logs[key], nil
}

// Gaps implements [Corpus].
func (l *Logs) Gaps(context.Context) (gaps Gaps, _ error) {
	for _, s := range l.sessions {
		if s.Unread || l.logs[s.Key()].Len() == 0 && s.Events > 0 {
			gaps.Uncovered++
		} else if s.HasThreadLogs() {
			gaps.SubAgents++
		}
	}
	return gaps, nil
}

// byActivity puts the session with the newest event first.
type byActivity struct{ Corpus }

func (c byActivity) Sessions(ctx context.Context) ([]*model.Row, error) {
	sessions, err := c.Corpus.Sessions(ctx)
	newerFirst := func(a, b *model.Row) int { return cmp.Or(b.LastEvent.Compare(a.LastEvent), BreakTie(a, b)) }
	return slices.SortedFunc(slices.Values(sessions), newerFirst), err
}

// BreakTie orders the sessions of two things that happened at one time. A corpus lists its sessions in
// any order, and without this the same query could give its results in another order each time.
func BreakTie(a, b *model.Row) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.ID, b.ID))
}
