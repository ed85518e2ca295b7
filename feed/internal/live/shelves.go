package live

import (
	"sync"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/history/archive"
)

// The newest keptBodies of events stay in the temporary store, where they are quickest to read. Older ones are read from the archive.
const keptBodies, openShelves = 64 << 20, 8

// shelves reads back the events that the temporary store has released.
type shelves struct {
	mu   sync.Mutex
	open map[*session]*archive.Shelf
	// lost holds the sessions of which the archive turned out to lack an event, as after a clear.
	lost map[*session]bool
}

func (k *keeper) fromShelf(src *source, id string, key uint64) []byte {
	s := src.known(id)
	if s == nil {
		return nil
	}
	raw := k.shelfOf(s).Raw(key)
	if raw == nil {
		k.shelves.markLost(s)
	}
	return raw
}

func (k *keeper) shelfOf(s *session) *archive.Shelf {
	k.shelves.mu.Lock()
	defer k.shelves.mu.Unlock()
	if k.shelves.open[s] == nil {
		if k.shelves.open == nil || len(k.shelves.open) >= openShelves {
			k.shelves.open = map[*session]*archive.Shelf{}
		}
		k.shelves.open[s] = k.archive.Shelf(s.key())
	}
	return k.shelves.open[s]
}

func (v *shelves) markLost(s *session) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.lost == nil {
		v.lost = map[*session]bool{}
	}
	v.lost[s] = true
}

func (v *shelves) takeLost() map[*session]bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	lost := v.lost
	v.lost = nil
	return lost
}

// forgetLost has each session that lost events read again from its source.
func (k *keeper) forgetLost() {
	for s := range k.shelves.takeLost() {
		s.update(func(w *watched.Session, now time.Time) link.Actions {
			actions, forgot := w.Forget(now)
			if !forgot {
				k.shelves.markLost(s)
			}
			return actions
		})
	}
}

// releaseBodies gives back the temporary files whose every event is in the archive.
func (k *keeper) releaseBodies() {
	store, kept := &k.board.store, k.board.options.pace.keptBodies
	if store.Held() <= kept {
		return
	}
	before := store.End() - kept
	for _, src := range k.board.sources() {
		for _, s := range src.all() {
			before = look(s, func(w *watched.Session) int64 {
				if pin, pinned := w.Track().Pin(); pinned && !w.Deleted() {
					return min(before, pin)
				}
				return before
			})
		}
	}
	store.Release(before)
}
