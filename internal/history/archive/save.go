package archive

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"blaiseboard/internal/history/words"
	"blaiseboard/model"
)

const (
	// A transaction ends once it has taken this much, so that other processes get their turn.
	eventsPerChange = 4000
	bytesPerChange  = 4 << 20
	// LongestRevived is the most events that a removed session can have, and still come back with its next event.
	LongestRevived = 10_000
)

// Coverage says how much of a session the archive holds.
type Coverage int

// The values are stored, so they never change.
const (
	// Whole has every event that the board had read.
	Whole Coverage = 0
	// Partial has not been read, or not been written to its end.
	Partial Coverage = 1
	// Removed has had its events taken out by the limits.
	Removed Coverage = 2
	// RowOnly was saved with [Config.RowsOnly].
	RowOnly Coverage = 3
)

// Session is what the archive holds of a session, besides its events.
type Session struct {
	// Key has the name that a board last gave the source.
	Key    model.SessionKey
	Source model.SourceID
	// Summary is JSON that holds a [model.Summary], with any more fields that its writer wants.
	Summary   []byte
	LastEvent time.Time
	Coverage  Coverage
}

// Update is a session as a board now has it.
type Update struct {
	Session
	// Heading is the text by which the session itself is found.
	Heading string
	// SubAgents is set where the session has threads whose own logs are not part of its events.
	SubAgents bool
	// Log is nil where the history has not been read.
	Log model.Log
}

// Save brings the sessions up to date, and sets the Coverage of each to what the archive then holds.
func (a *Archive) Save(ctx context.Context, updates []*Update) error {
	for len(updates) > 0 {
		done := 0
		err := a.use(ctx, func(db *database) error {
			return transact(ctx, db.writer, func(tx *transaction) (err error) {
				done, err = (&saver{transaction: tx, oldest: time.Now().Add(-a.config.MaxAge), rowsOnly: a.config.RowsOnly}).saveSome(updates)
				return err
			})
		})
		if err != nil {
			return err
		}
		updates = updates[done:]
		if len(updates) > 0 {
			// SQLite does not queue its writers, so one that never paused would keep the others out.
			time.Sleep(5 * time.Millisecond)
		}
	}
	return nil
}

// saver fills one transaction.
type saver struct {
	*transaction
	oldest        time.Time
	rowsOnly      bool
	noted         []model.SourceID
	events, bytes int
}

func (s *saver) full() bool { return s.events >= eventsPerChange || s.bytes >= bytesPerChange }

// saveSome returns how many of the updates it has finished.
func (s *saver) saveSome(updates []*Update) (int, error) {
	for done, update := range updates {
		finished, err := s.save(update)
		if err != nil || !finished {
			return done, err
		}
		s.events += 4 // A session's own row is as much work as a few events.
		if s.full() {
			return done + 1, nil
		}
	}
	return len(updates), nil
}

// stored is a session's row.
type stored struct {
	id        int64
	source    model.SourceID
	coverage  Coverage
	events    int
	lastEvent int64
	heading   string
}

// find falls back on the session of that id under another source of the same name. A new key to the same
// workspace makes such a source, and what it reads must not be there twice.
func (t *transaction) find(key Key) (row stored, found bool, err error) {
	err = t.query(`SELECT id, source, coverage, events, last_event, heading FROM sessions WHERE session = ?2
		AND source IN (SELECT ?1 UNION SELECT identity FROM sources WHERE name = (SELECT name FROM sources WHERE identity = ?1))
		ORDER BY source = ?1 DESC LIMIT 1`, key.Source, key.ID).
		Scan(&row.id, &row.source, &row.coverage, &row.events, &row.lastEvent, &row.heading)
	if errors.Is(err, sql.ErrNoRows) {
		return row, false, nil
	}
	return row, err == nil, err
}

// claim returns the session's row, which it makes or takes over if need be.
func (s *saver) claim(u *Update) (stored, error) {
	key := Key{Source: u.Source, ID: u.Key.ID}
	if !slices.Contains(s.noted, u.Source) {
		if err := s.noteSource(u.Source, u.Key.Source, 0); err != nil {
			return stored{}, err
		}
		s.noted = append(s.noted, u.Source)
	}
	row, found, err := s.find(key)
	switch {
	case err != nil:
	case !found:
		row.coverage = Partial
		err = s.query(`INSERT INTO sessions (source, session, coverage, last_event, summary, heading)
			VALUES (?, ?, ?, ?, '', '') RETURNING id`, key.Source, key.ID, Partial, u.LastEvent.Unix()).Scan(&row.id)
	case row.source != key.Source:
		err = s.exec(`UPDATE sessions SET source = ? WHERE id = ?`, key.Source, row.id)
	}
	return row, err
}

func (s *saver) save(u *Update) (finished bool, err error) {
	row, err := s.claim(u)
	if err != nil {
		return false, err
	}
	tooOld := !u.LastEvent.IsZero() && u.LastEvent.Before(s.oldest) && row.events == 0
	staysOut := row.coverage == Removed && (u.Log == nil || u.Log.Len() > LongestRevived || u.LastEvent.Unix() <= row.lastEvent)
	switch {
	case s.rowsOnly:
		u.Coverage = row.withoutEvents(u.Log)
		return true, s.saveSummary(u, row)
	case tooOld, staysOut:
		u.Coverage = Removed
		return true, cmp.Or(s.markRemoved(row), s.saveSummary(u, row))
	case u.Log == nil && row.events > 0:
		// What is there may be out of date, but it is more than the board knows.
		u.Coverage = Partial
		return true, s.exec(`UPDATE sessions SET coverage = ? WHERE id = ?`, Partial, row.id)
	case u.Log == nil:
		u.Coverage = Partial
		return true, s.saveRow(u, row)
	}
	return s.saveEvents(u, row)
}

// withoutEvents is the row's coverage once it has been told of a log, and not been given that.
func (row stored) withoutEvents(log model.Log) Coverage {
	switch {
	case row.coverage == Removed, row.events > 0 && log != nil && log.Len() == row.events:
		return row.coverage
	case row.events > 0:
		return Partial
	}
	return RowOnly
}

// saveSummary keeps the row of a session whose events stay out, so that the next board need not read it.
func (s *saver) saveSummary(u *Update, row stored) error {
	if u.Log == nil {
		return nil
	}
	return s.exec(`UPDATE sessions SET coverage = ?, summary = ? WHERE id = ?`, u.Coverage, u.Summary, row.id)
}

func (s *saver) saveRow(u *Update, row stored) error {
	heading := indexed(u.Heading)
	err := s.exec(`UPDATE sessions SET coverage = ?, events = ?, last_event = ?, sub_agents = ?, summary = ?, heading = ? WHERE id = ?`,
		u.Coverage, row.events, max(u.LastEvent.Unix(), row.lastEvent), u.SubAgents, u.Summary, heading, row.id)
	return cmp.Or(err, s.replaceHeading(row.id, row.heading, heading))
}

func (s *saver) saveEvents(u *Update, row stored) (finished bool, err error) {
	agreed, err := s.agreed(row, u.Log)
	if err != nil {
		return false, err
	}
	// A log that is only shorter takes nothing away. Another process may be ahead, or an ended session's history may have come back empty.
	if agreed < u.Log.Len() {
		if row.events, err = s.truncate(row.id, agreed); err != nil {
			return false, err
		}
	}
	// Queued inputs come last, and go in together: each further transaction would begin by comparing them all.
	intact, amongQueued := true, false
	for row.events < u.Log.Len() && intact && (amongQueued || !s.full()) {
		var events []model.Event
		events, intact = nextBlock(u.Log, row.events)
		if err := s.insert(row.id, row.events, events); err != nil {
			return false, err
		}
		row.events += len(events)
		amongQueued = len(events) > 0 && events[len(events)-1].Queued
	}
	u.Coverage = Whole
	if row.events < u.Log.Len() {
		u.Coverage = Partial
	}
	if row.events > u.Log.Len() && u.Log.Len() > 0 {
		return true, nil
	}
	return u.Coverage == Whole || !intact, s.saveRow(u, row)
}

// agreed counts the events at the start of the log that the archive has in the same places.
// An event that is slipped in moves every later one, so it is enough to go back to a block that matches.
func (s *saver) agreed(row stored, log model.Log) (int, error) {
	agreed := min(row.events, log.Len())
	for end := agreed; end > 0; {
		var b block
		err := s.query(`SELECT first, keys FROM blocks WHERE session = ? AND first < ? ORDER BY first DESC LIMIT 1`, row.id, end).Scan(&b.first, &b.keys)
		if errors.Is(err, sql.ErrNoRows) || err == nil && b.first+b.len() < end {
			err = errBroken
		}
		if err != nil {
			return 0, err
		}
		same := 0
		for b.first+same < end && isStoredAs(log, b.first+same, b.key(same)) {
			same++
		}
		if b.first+same < end {
			agreed = b.first + same
		}
		// A queued input proves nothing, as one before it may have been processed in place.
		if b.key(0) == log.Mark(b.first).Key {
			break
		}
		end = b.first
	}
	return agreed, nil
}

func isStoredAs(log model.Log, position int, key uint64) bool {
	return key == log.Mark(position).Key || key == ^log.Mark(position).Key && log.Event(position).Queued
}

// nextBlock stops early at an event that the board can no longer read, and then reports false.
func nextBlock(log model.Log, from int) (events []model.Event, intact bool) {
	for size := 0; from < log.Len() && len(events) < 1<<placeBits && size < blockBytes; from++ {
		e := log.Event(from)
		if e.Key() != log.Mark(from).Key {
			return events, false
		}
		events, size = append(events, e), size+len(e.Raw)
	}
	return events, true
}

func (s *saver) insert(session int64, first int, events []model.Event) error {
	if len(events) == 0 {
		return nil
	}
	var newest time.Time
	for _, e := range events {
		s.events, s.bytes = s.events+1, s.bytes+len(e.Raw)
		if e.At.After(newest) {
			newest = e.At
		}
	}
	keys, bodies := pack(events)
	lowest := firstBlockAt(cmp.Or(newest, time.Now()))
	var id int64
	err := s.query(`SELECT coalesce(max(id) + 1, ?1) FROM blocks WHERE id >= ?1 AND id < ?2`, lowest, lowest+1<<serialBits).Scan(&id)
	if err != nil {
		return err
	}
	for place, e := range events {
		s.noteWords(id, place, words.Of(e), false)
	}
	return s.exec(`INSERT INTO blocks (id, session, first, keys, bodies) VALUES (?, ?, ?, ?, ?)`, id, session, first, keys, bodies)
}
