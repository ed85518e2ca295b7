package store

import (
	"cmp"
	"slices"
	"time"

	"blaiseboard/model"
)

// PageBytes is the size at which a page of events ends early.
const PageBytes = 8 << 20

// Span is a range of time with both ends included. A zero end is open.
type Span struct{ From, To time.Time }

func (s Span) holds(t time.Time) bool {
	return (s.From.IsZero() || !t.Before(s.From)) && (s.To.IsZero() || !t.After(s.To))
}

// Position is a session's place in the list.
type Position struct {
	Created time.Time
	ID      string
}

func (p Position) compare(q Position) int {
	return cmp.Or(p.Created.Compare(q.Created), cmp.Compare(p.ID, q.ID))
}

// ListQuery selects sessions, newest first unless ascending. It passes over those being erased.
type ListQuery struct {
	Statuses        []model.SessionStatus
	AgentID         string
	IncludeArchived bool
	Created         Span
	Ascending       bool
	// After is the last session of the page before, if any.
	After *Position
	Limit int
}

func (q *ListQuery) matches(s *Session) bool {
	return !s.Erase && q.Created.holds(s.Created) &&
		(q.IncludeArchived || s.Archived.IsZero()) &&
		(q.AgentID == "" || q.AgentID == s.Agent.ID) &&
		(len(q.Statuses) == 0 || slices.Contains(q.Statuses, s.ShownStatus()))
}

// EventQuery selects events, oldest first unless descending.
type EventQuery struct {
	// After and Before bound Seq, and exclude themselves. Zero is no bound.
	After, Before int64
	Types         []model.Type
	At            Span
	Descending    bool
	// Superseded includes the queued copies of inputs that were since taken up.
	Superseded bool
	Limit      int
}

// Page collects the events that a query yields, up to its limit or PageBytes.
type Page struct {
	Limit  int
	Events []Event
	More   bool
	size   int
}

// Add takes the next event, and reports false if there was no room for it.
func (p *Page) Add(e Event) bool {
	if p.More = len(p.Events) >= p.Limit || p.size >= PageBytes; p.More {
		return false
	}
	p.Events, p.size = append(p.Events, e), p.size+len(e.Body)
	return true
}
