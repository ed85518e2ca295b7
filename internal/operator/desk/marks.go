package desk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"time"

	"blaiseboard/internal/sys/atomicfile"
	"blaiseboard/internal/sys/textfile"
	"blaiseboard/model"
)

const (
	marksVersion = 1
	// keepMarks is how long a finish stays unseen, and how long what was announced is remembered.
	keepMarks = 30 * 24 * time.Hour
)

// marks is what the desk remembers between runs.
type marks struct {
	Version int `json:"version"`
	// Started is when the desk was first used. What finished before then counts as seen.
	Started time.Time `json:"started"`
	// Seen holds, for a session, the time of the last finish that was looked at.
	Seen map[string]time.Time `json:"seen"`
	// Snoozed holds, for an item, when it wakes, and Announced when it was last known to wait.
	Snoozed   map[string]time.Time `json:"snoozed"`
	Announced map[string]time.Time `json:"announced"`
}

func (m *marks) tables() []*map[string]time.Time {
	return []*map[string]time.Time{&m.Seen, &m.Snoozed, &m.Announced}
}

func (m marks) clone() marks {
	for _, table := range m.tables() {
		*table = maps.Clone(*table)
	}
	return m
}

func loadMarks(path string) (marks, error) {
	m := marks{Version: marksVersion, Started: time.Now()}
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	for _, table := range m.tables() {
		if *table == nil {
			*table = map[string]time.Time{}
		}
	}
	switch {
	case m.Version > marksVersion:
		return m, fmt.Errorf("%s has version %d: upgrade blaiseboard", path, m.Version)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return m, fmt.Errorf("%s: %w (it holds only snoozes and what was seen, and may be removed)", path, err)
	}
	return m, nil
}

// forget drops the marks from before a time.
func (m *marks) forget(cutoff time.Time) {
	for _, table := range m.tables() {
		maps.DeleteFunc(*table, func(_ string, at time.Time) bool { return at.Before(cutoff) })
	}
	if m.Started.Before(cutoff) {
		m.Started = cutoff
	}
}

// apply makes the changes that lead from one set of marks to another.
func (m *marks) apply(before, after marks) {
	for i, table := range m.tables() {
		old, now := *before.tables()[i], *after.tables()[i]
		for key, at := range now {
			if was, known := old[key]; !known || !was.Equal(at) {
				(*table)[key] = at
			}
		}
		for key := range old {
			if _, kept := now[key]; !kept {
				delete(*table, key)
			}
		}
	}
	if after.Started.Before(m.Started) {
		m.Started = after.Started
	}
}

// saveMarks writes only what this desk changed, as other boards share the file.
func (d *Desk) saveMarks() error {
	cutoff := time.Now().Add(-keepMarks)
	d.mu.Lock()
	if !d.unsaved || d.options.MarksPath == "" {
		d.mu.Unlock()
		return nil
	}
	d.marks.forget(cutoff)
	mine := d.marks.clone()
	d.unsaved = false
	d.mu.Unlock()

	stored, err := loadMarks(d.options.MarksPath)
	if err == nil {
		stored.apply(d.saved, mine)
		stored.forget(cutoff)
		err = stored.write(d.options.MarksPath)
	}
	if err == nil {
		d.saved = mine
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.unsaved = true
	return err
}

func (m *marks) write(path string) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data)
}

func seenKey(r *model.Row) string { return r.Source + "/" + r.ID }

// Unseen reports whether the session has finished since it was last looked at.
func (d *Desk) Unseen(r *model.Row) bool {
	if r.State != model.Finished {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return r.Since.After(d.marks.Started) && r.Since.After(d.marks.Seen[seenKey(r)])
}

// See notes that the session was looked at.
func (d *Desk) See(r *model.Row) {
	if d.Unseen(r) {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.marks.Seen[seenKey(r)], d.unsaved = r.Since, true
	}
}

// Snooze puts an item aside until a time.
func (d *Desk) Snooze(item string, until time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.marks.Snoozed[item], d.unsaved = until, true
}

// SnoozedUntil is when an item wakes. It is in the past for one that is awake.
func (d *Desk) SnoozedUntil(item string) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.marks.Snoozed[item]
}
