package desk

import (
	"maps"
	"slices"
	"time"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/model"
)

const (
	// Version 1 has only started, seen, snoozed and announced.
	marksVersion = 2
	// keepMarks is how long a finish stays unseen, and how long a mark outlasts its item.
	keepMarks = 30 * 24 * time.Hour
)

// times holds a time for each key.
type times = map[string]time.Time

// marks is what the desks of one user remember, between them and between runs.
type marks struct {
	Version int `json:"version"`
	// Started is when the desk was first used. What finished before then counts as seen.
	Started time.Time `json:"started"`
	// Seen holds, for a session, the time of the last finish that was looked at.
	Seen times `json:"seen"`
	// Snoozed holds, for an item, when it wakes. Announced and Dismissed hold when it was last known to be there.
	// Only earlier releases add to Announced: package notices keeps receipts.
	Snoozed   times `json:"snoozed"`
	Announced times `json:"announced"`
	Dismissed times `json:"dismissed"`
	// Answered holds, for a call, when a desk set out to send a rule's verdict.
	Answered times `json:"answered"`
	// Drafts holds each file that a rule was drafted to, and when its last such rule expires.
	Drafts times `json:"drafts"`
	// Watched holds when each channel first watched each source. Earlier releases kept one time for the source.
	Watched times `json:"watched"`
	// Notes stay until they are removed. They go by the session's id, as boards may name its source differently.
	Notes map[string][]decisions.Note `json:"notes"`
}

func newMarks() marks {
	m := marks{Version: marksVersion, Started: time.Now()}
	return m.clone()
}

// clone also makes the tables that are missing.
func (m *marks) clone() marks {
	c := *m
	for _, table := range []*times{&c.Seen, &c.Snoozed, &c.Announced, &c.Dismissed, &c.Answered, &c.Drafts, &c.Watched} {
		*table = cloneOrMake(*table)
	}
	c.Notes = cloneOrMake(c.Notes)
	return c
}

func cloneOrMake[V any](table map[string]V) map[string]V {
	if table == nil {
		return map[string]V{}
	}
	return maps.Clone(table)
}

// forget drops the marks that no longer matter.
func (m *marks) forget(now time.Time) {
	dropBefore := func(table times, cutoff time.Time) {
		maps.DeleteFunc(table, func(_ string, at time.Time) bool { return at.Before(cutoff) })
	}
	cutoff := now.Add(-keepMarks)
	for _, table := range []times{m.Seen, m.Snoozed, m.Announced, m.Dismissed} {
		dropBefore(table, cutoff)
	}
	dropBefore(m.Answered, now.Add(-keepClaims))
	dropBefore(m.Drafts, now)
	if m.Started.Before(cutoff) {
		m.Started = cutoff
	}
}

func watchKey(source, channel string) string { return source + "/" + channel }

// watch notes a channel's first start on a source. The earliest time holds, so one from a clock that ran ahead is put right.
// Version 1 kept none, and had announced everything since it started.
func (m *marks) watch(source, channel string, now time.Time) {
	starts := []time.Time{now, m.Watched[source], m.Watched[watchKey(source, channel)]}
	if m.Version < marksVersion {
		starts = append(starts, m.Started)
	}
	m.Watched[watchKey(source, channel)] = slices.MinFunc(slices.DeleteFunc(starts, time.Time.IsZero), time.Time.Compare)
}

func seenKey(r *model.Row) string { return r.Source + "/" + r.ID }

// Unseen reports whether the session has finished since it was last looked at.
func (d *Desk) Unseen(r *model.Row) bool {
	return r.State == model.Finished && read(d.store, func(m *marks) bool {
		return r.Since.After(m.Started) && r.AtSource(r.Since).After(m.Seen[seenKey(r)])
	})
}

// See notes that the session was looked at.
func (d *Desk) See(r *model.Row) {
	if d.Unseen(r) {
		d.store.change(func(m *marks) { m.Seen[seenKey(r)] = r.AtSource(r.Since) })
	}
}

// Snooze puts an item aside until a time.
func (d *Desk) Snooze(item string, until time.Time) {
	d.store.change(func(m *marks) { m.Snoozed[item] = until })
}

// SnoozedUntil is when an item wakes. It is in the past for one that is awake.
func (d *Desk) SnoozedUntil(item string) time.Time {
	return read(d.store, func(m *marks) time.Time { return m.Snoozed[item] })
}

// SetDismissed dismisses an item, or restores it.
func (d *Desk) SetDismissed(item string, dismissed bool) {
	now := time.Now()
	d.store.change(func(m *marks) {
		if dismissed {
			m.Dismissed[item] = now
		} else {
			delete(m.Dismissed, item)
		}
	})
}

// Dismissed reports whether an item is dismissed.
func (d *Desk) Dismissed(item string) bool {
	return read(d.store, func(m *marks) bool { return !m.Dismissed[item].IsZero() })
}

// renewDismissals keeps those of items that are still there from being forgotten.
func (d *Desk) renewDismissals(items []inbox.Item, now time.Time) {
	for _, item := range items {
		at := read(d.store, func(m *marks) time.Time { return m.Dismissed[item.ID] })
		if !at.IsZero() && now.Sub(at) > keepMarks/2 {
			d.SetDismissed(item.ID, true)
		}
	}
}

// AddNote adds a note to a session.
func (d *Desk) AddNote(r *model.Row, text string) {
	note := decisions.Note{At: time.Now().UTC(), Who: d.options.User, Source: r.Source, Session: r.ID, Title: r.Title, Text: text}
	d.store.change(func(m *marks) {
		if !slices.Contains(m.Notes[r.ID], note) {
			m.Notes[r.ID] = append(slices.Clip(m.Notes[r.ID]), note)
		}
	})
}

// RemoveNotes removes the notes that this desk knows a session to have. One that another board is adding stays.
func (d *Desk) RemoveNotes(session model.SessionKey) {
	known := read(d.store, func(m *marks) []decisions.Note { return m.Notes[session.ID] })
	d.store.change(func(m *marks) {
		m.Notes[session.ID] = slices.DeleteFunc(slices.Clone(m.Notes[session.ID]), func(note decisions.Note) bool {
			return slices.Contains(known, note)
		})
		if len(m.Notes[session.ID]) == 0 {
			delete(m.Notes, session.ID)
		}
	})
}

// Notes returns the text of a session's notes, oldest first.
func (d *Desk) Notes(session model.SessionKey) (texts []string) {
	for _, note := range read(d.store, func(m *marks) []decisions.Note { return m.Notes[session.ID] }) {
		texts = append(texts, note.Text)
	}
	return texts
}

// AllNotes returns the notes of every session, oldest first.
func (d *Desk) AllNotes() []decisions.Note {
	notes := read(d.store, func(m *marks) []decisions.Note { return slices.Concat(slices.Collect(maps.Values(m.Notes))...) })
	slices.SortFunc(notes, func(a, b decisions.Note) int { return a.At.Compare(b.At) })
	return notes
}
