package archive

import (
	"bytes"
	"database/sql"
	"errors"
	"math"

	"blaiseboard/internal/history/words"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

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
