package desk

import (
	"maps"
	"slices"
	"time"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/model"
)

// Marks remembers what the operator has seen, put aside or noted. Its methods do no I/O.
type Marks struct {
	shared  *replica
	sources *roster
	// user is who writes the notes.
	user string
}

func (k *Marks) seenKey(r *model.Row) string { return k.sources.stored(r.Source + "/" + r.ID) }

// Unseen reports whether the session has finished since it was last looked at.
// What finished before the desk was first used counts as seen, unless a terminal still has it open.
func (k *Marks) Unseen(r *model.Row) bool {
	return r.State == model.Finished && read(k.shared, func(m *marks) bool {
		return (r.Local.IsLive() || r.Since.After(m.Started)) && r.AtSource(r.Since).After(m.Seen[k.seenKey(r)])
	})
}

// See notes that the session was looked at.
func (k *Marks) See(r *model.Row) {
	if k.Unseen(r) {
		k.shared.change(func(m *marks) { m.Seen[k.seenKey(r)] = r.AtSource(r.Since) })
	}
}

// Snooze puts an item aside until a time.
func (k *Marks) Snooze(item string, until time.Time) {
	k.shared.change(func(m *marks) { m.Snoozed[k.sources.stored(item)] = until })
}

// SnoozedUntil is when an item wakes. It is in the past for one that is awake.
func (k *Marks) SnoozedUntil(item string) time.Time {
	return read(k.shared, func(m *marks) time.Time { return m.Snoozed[k.sources.stored(item)] })
}

// SetDismissed dismisses an item, or restores it.
func (k *Marks) SetDismissed(item string, dismissed bool) {
	now := time.Now()
	k.shared.change(func(m *marks) {
		if dismissed {
			m.Dismissed[k.sources.stored(item)] = now
		} else {
			delete(m.Dismissed, k.sources.stored(item))
		}
	})
}

// Dismissed reports whether an item is dismissed.
func (k *Marks) Dismissed(item string) bool {
	return read(k.shared, func(m *marks) bool { return !m.Dismissed[k.sources.stored(item)].IsZero() })
}

// renewDismissals keeps those of items that are still there from being forgotten.
func (k *Marks) renewDismissals(items []inbox.Item, now time.Time) {
	for _, item := range items {
		at := read(k.shared, func(m *marks) time.Time { return m.Dismissed[k.sources.stored(item.ID)] })
		if !at.IsZero() && now.Sub(at) > keepMarks/2 {
			k.SetDismissed(item.ID, true)
		}
	}
}

// AddNote adds a note to a session.
func (k *Marks) AddNote(r *model.Row, text string) {
	note := decisions.Note{At: time.Now().UTC(), Who: k.user, Source: r.Source, Session: r.ID, Title: r.Title, Text: text}
	note.SourceID = k.sources.named(r.Source).ID
	k.shared.change(func(m *marks) {
		if !slices.Contains(m.Notes[r.ID], note) {
			m.Notes[r.ID] = append(slices.Clip(m.Notes[r.ID]), note)
		}
	})
}

// RemoveNotes removes the notes that this desk knows a session to have. One that another board is adding stays.
func (k *Marks) RemoveNotes(session model.SessionKey) {
	known := k.notesOn(session)
	k.shared.change(func(m *marks) {
		m.Notes[session.ID] = slices.DeleteFunc(slices.Clone(m.Notes[session.ID]), func(note decisions.Note) bool {
			return slices.Contains(known, note)
		})
		if len(m.Notes[session.ID]) == 0 {
			delete(m.Notes, session.ID)
		}
	})
}

func (k *Marks) notesOn(session model.SessionKey) []decisions.Note {
	source := k.sources.named(session.Source).ID
	notes := read(k.shared, func(m *marks) []decisions.Note { return slices.Clone(m.Notes[session.ID]) })
	return slices.DeleteFunc(notes, func(note decisions.Note) bool { return !note.SourceID.MayBe(source) })
}

// Notes returns the text of a session's notes, oldest first.
func (k *Marks) Notes(session model.SessionKey) (texts []string) {
	for _, note := range k.notesOn(session) {
		texts = append(texts, note.Text)
	}
	return texts
}

// AllNotes returns the notes of every session, oldest first.
func (k *Marks) AllNotes() []decisions.Note {
	notes := read(k.shared, func(m *marks) []decisions.Note { return slices.Concat(slices.Collect(maps.Values(m.Notes))...) })
	slices.SortFunc(notes, func(a, b decisions.Note) int { return a.At.Compare(b.At) })
	return notes
}
