package archive

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"math"
	"time"

	"blaiseboard/internal/history/words"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// Lookup asks the index for events.
type Lookup struct {
	// Prefixes are folded words, at least one. Every event in which each starts a word is found, and maybe others.
	Prefixes []string
	// Since, if set, leaves out most of the events before it.
	Since time.Time
	// Wanted says whether to look into a session. It is asked once for each.
	Wanted func(Session) bool
	// TooOld says whether events of some time, and so all before it, are no longer needed.
	TooOld func(time.Time) bool
	// Each gets the events a block at a time, the newest block first. Blocks overlap in time, so a newer event may follow an older.
	Each func(model.SessionKey, model.Event)
}

// FindEvents looks events up by their words.
func (a *Archive) FindEvents(ctx context.Context, lookup Lookup) error {
	return a.use(ctx, func(db *database) error {
		// One transaction, so that the index and the blocks are of the same moment.
		return transact(ctx, db.reader, func(tx *transaction) error {
			return (&finder{Lookup: lookup, transaction: tx, block: -1, wanted: map[int64]*model.SessionKey{}}).run()
		})
	})
}

type finder struct {
	Lookup
	*transaction
	// wanted holds the key of each session that has been asked about, or nil where it is not wanted.
	wanted map[int64]*model.SessionKey
	// block is the one that the last row was in, and key and events are nil where its session is not wanted.
	block  int64
	key    *model.SessionKey
	events [][]byte
}

func (f *finder) run() error {
	newest := newSample(f.Prefixes)
	readDownTo, over, err := f.readNewest(newest)
	if over {
		return err
	}
	rows, err := f.tx.QueryContext(f.ctx, `SELECT rowid FROM event_words WHERE event_words MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC`,
		matchAll(newest.telling()), firstBlockAt(f.Since)<<placeBits, readDownTo<<placeBits)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var row int64
		if err := rows.Scan(&row); err != nil {
			return err
		}
		block, place := row>>placeBits, int(row%(1<<placeBits))
		if f.TooOld(latestIn(block)) {
			return nil
		}
		if err := f.enter(block); err != nil {
			return err
		}
		if place < len(f.events) {
			f.Each(*f.key, wire.DecodeOrStandIn(f.events[place]))
		}
	}
	return rows.Err()
}

func (f *finder) enter(id int64) error {
	if id == f.block {
		return nil
	}
	f.block, f.events = id, nil
	var session int64
	err := f.query(`SELECT session FROM blocks WHERE id = ?`, id).Scan(&session)
	if err == nil {
		f.key, err = f.keyIfWanted(session)
	}
	if errors.Is(err, sql.ErrNoRows) {
		return errBroken
	}
	if err != nil || f.key == nil {
		return err
	}
	var b block
	if err := f.query(`SELECT keys, bodies FROM blocks WHERE id = ?`, id).Scan(&b.keys, &b.bodies); err != nil {
		return err
	}
	f.events, err = b.unpack()
	return err
}

func (f *finder) keyIfWanted(id int64) (*model.SessionKey, error) {
	if _, asked := f.wanted[id]; !asked {
		session, err := scanSession(f.query(`SELECT `+sessionColumns+` FROM sessions WHERE id = ?`, id).Scan)
		if err != nil {
			return nil, err
		}
		f.wanted[id] = nil
		if f.Wanted(session) {
			f.wanted[id] = &session.Key
		}
	}
	return f.wanted[id], nil
}

// FindSessions gives the sessions whose own text has a word starting with each prefix. It
// leaves out those whose last event is before the second of since, and gives the others in any order.
func (a *Archive) FindSessions(ctx context.Context, prefixes []string, since time.Time, each func(Session)) error {
	sessions, err := a.sessionsWhere(ctx, `id IN (SELECT rowid FROM session_words WHERE session_words MATCH ?) AND +last_event >= ?`, matchAll(prefixes), since.Unix())
	for _, session := range sessions {
		each(session)
	}
	return err
}

// The index is slow for a common word, since it gathers every row of a prefix before it gives the
// first. But a common word is soon found by reading. So a search first reads the newest events.
const (
	// It reads at least smallestSample, and goes on up to largestSample while one in worthReading matches.
	smallestSample, largestSample, worthReading = 400, 12_000, 240
	// A prefix that more than one event in tooCommon has is left out of the question to the index.
	tooCommon = 7
)

// sample counts what the newest events hold.
type sample struct {
	prefixes [][]byte
	// having counts, for each prefix, the events that have it.
	having          []int
	events, matches int
}

func newSample(prefixes []string) *sample {
	s := &sample{having: make([]int, len(prefixes))}
	for _, prefix := range prefixes {
		s.prefixes = append(s.prefixes, []byte(prefix))
	}
	return s
}

func (s *sample) wantsMore() bool {
	return s.events < smallestSample || s.events < largestSample && s.matches*worthReading >= s.events
}

// take reports whether the event has every prefix.
func (s *sample) take(e model.Event) bool {
	found, missing := make([]bool, len(s.prefixes)), len(s.prefixes)
	for word := range words.In(words.Of(e)) {
		for i, prefix := range s.prefixes {
			if !found[i] && bytes.HasPrefix(word.Folded, prefix) {
				found[i], missing = true, missing-1
				s.having[i]++
			}
		}
		if missing == 0 {
			s.matches++
			return true
		}
	}
	return false
}

// telling returns the rarest prefix, and any others that are not too common.
func (s *sample) telling() (prefixes []string) {
	rarest := 0
	for i := range s.prefixes {
		if s.having[i] < s.having[rarest] {
			rarest = i
		}
	}
	for i, prefix := range s.prefixes {
		if i == rarest || s.having[i]*tooCommon <= s.events {
			prefixes = append(prefixes, string(prefix))
		}
	}
	return prefixes
}

// readNewest returns the id of the oldest block that it has read, and whether the search is over.
func (f *finder) readNewest(s *sample) (oldest int64, over bool, err error) {
	for oldest = math.MaxInt64 >> placeBits; s.wantsMore(); {
		err := f.query(`SELECT id FROM blocks WHERE id < ? AND id >= ? ORDER BY id DESC LIMIT 1`, oldest, firstBlockAt(f.Since)).Scan(&oldest)
		if errors.Is(err, sql.ErrNoRows) || err == nil && f.TooOld(latestIn(oldest)) {
			return oldest, true, nil
		}
		if err == nil {
			err = f.enter(oldest)
		}
		if err != nil {
			return oldest, true, err
		}
		const leastWork = 20 // A block that is small, or not wanted, still took a query.
		s.events += max(len(f.events), leastWork)
		for place := len(f.events) - 1; place >= 0; place-- {
			if e := wire.DecodeOrStandIn(f.events[place]); !f.TooOld(e.At) && s.take(e) {
				f.Each(*f.key, e)
			}
		}
	}
	return oldest, false, nil
}
