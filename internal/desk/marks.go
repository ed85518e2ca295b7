package desk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"time"

	"blaiseboard/internal/atomicfile"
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

func loadMarks(path string) (marks, error) {
	m := marks{Version: marksVersion, Started: time.Now()}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if err == nil && m.Version > marksVersion {
		err = fmt.Errorf("it has version %d: upgrade blaiseboard", m.Version)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s: %w (it holds only snoozes and what was seen, and may be removed)", path, err)
	}
	for _, times := range []*map[string]time.Time{&m.Seen, &m.Snoozed, &m.Announced} {
		if *times == nil {
			*times = map[string]time.Time{}
		}
	}
	return m, nil
}

func (d *Desk) saveMarks() error {
	d.mu.Lock()
	if !d.unsaved || d.options.MarksPath == "" {
		d.mu.Unlock()
		return nil
	}
	m, cutoff := &d.marks, time.Now().Add(-keepMarks)
	for _, times := range []map[string]time.Time{m.Seen, m.Snoozed, m.Announced} {
		maps.DeleteFunc(times, func(_ string, at time.Time) bool { return at.Before(cutoff) })
	}
	if m.Started.Before(cutoff) {
		m.Started = cutoff
	}
	data, err := json.Marshal(m)
	d.unsaved = false
	d.mu.Unlock()
	if err != nil {
		return err
	}
	return atomicfile.Write(d.options.MarksPath, data)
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
