package eventlog

import "blaiseboard/model"

// Bookmark is a track's log at one moment. It stays good as the track goes on.
type Bookmark struct {
	settled *index
	length  int
	shown   []Entry
	held    []model.Event
	shelf   Shelf
}

// Bookmark marks the log as it is now.
func (t *Track) Bookmark() Bookmark {
	b := t.placed()
	b.held = t.session().Held()
	return b
}

// placed marks the log without its queued inputs, at no cost.
func (t *Track) placed() Bookmark {
	return Bookmark{settled: t.index, length: t.index.len(), shown: t.shown, shelf: t.shelf}
}

// Log opens the bookmark. Call it under the track's lock; the log then needs
// none, and serves one goroutine.
func (b Bookmark) Log() model.Log {
	return &view{Bookmark: b, cursor: cursor{index: *b.settled}}
}

// view shows the settled events, then those that came during a read, then queued inputs.
type view struct {
	Bookmark
	cursor cursor
}

func (v *view) Len() int { return v.length + len(v.shown) + len(v.held) }

func (v *view) entry(i int) Entry {
	if i < v.length {
		return v.cursor.at(i)
	}
	return v.shown[i-v.length]
}

func (v *view) Mark(i int) model.Mark {
	if j := i - v.length - len(v.shown); j >= 0 {
		return v.held[j].Mark()
	}
	e := v.entry(i)
	return model.Mark{Key: e.key, Call: e.call, Bookkeeping: e.flags&flagBookkeeping != 0}
}

func (v *view) Event(i int) model.Event {
	if j := i - v.length - len(v.shown); j >= 0 {
		return v.held[j]
	}
	return v.cursor.store.event(v.entry(i), v.shelf)
}
