package eventlog

import (
	"slices"

	"blaiseboard/model"
)

// Track merges one session's stream and history. It is not safe for concurrent use.
//
// Events are settled once their order is certain. From [Track.Divert] until a
// current [Track.Merge], live events go to a fork of the reducer instead: they
// show at once, and the history can still slip in what was missed before them.
type Track struct {
	store   *Store
	settled *model.Session
	index   *index

	fork *model.Session
	// tail is what the fork was given, and shown what it placed.
	tail, shown []Entry
	// shownDiffers is set once an input was queued or released. Until then the two share their memory.
	shownDiffers bool

	unread, deleted bool
	shelving
}

// NewTrack starts the track of the session with this id. An unread one is
// unknown until its history has been merged.
func NewTrack(store *Store, id string, unread bool) *Track {
	t := &Track{store: store, settled: &model.Session{}, index: &index{store: store}, unread: unread}
	t.Observe(model.Object{ID: id})
	return t
}

func (t *Track) session() *model.Session {
	if t.fork != nil {
		return t.fork
	}
	return t.settled
}

// Summary says what is known now.
func (t *Track) Summary() model.Summary { return t.informed().Summary() }

// Standing says how far the events reach.
func (t *Track) Standing() model.Standing { return t.informed().Standing() }

// informed returns the reducer in use, told of what does not come as an event.
func (t *Track) informed() *model.Session {
	s := t.session()
	s.SetUnread(t.unread)
	s.SetDeleted(t.deleted)
	return s
}

// Observe takes in the newest session object.
func (t *Track) Observe(o model.Object) {
	t.settled.Observe(o)
	t.session().Observe(o)
}

// Object returns the newest session object.
func (t *Track) Object() model.Object { return t.settled.Object() }

// SetDeleted records whether the source still has the session.
func (t *Track) SetDeleted(deleted bool) { t.deleted = deleted }

// Unread reports whether the history has yet to be read through.
func (t *Track) Unread() bool { return t.unread }

// Settled counts the events whose order is certain.
func (t *Track) Settled() int { return t.index.len() }

// Divert says that events may have been missed, so that what comes next must not be settled yet.
func (t *Track) Divert() {
	t.holdPin()
	if t.fork == nil {
		t.fork = t.settled.Fork()
	}
}

// Append takes in the next event of a stream or a file, and reports whether it was news.
func (t *Track) Append(e model.Event) bool {
	if t.fork == nil {
		t.settled.Forget() // The index has the keys, should they be needed again.
	}
	return t.apply(e, nil)
}

// settledKeys goes through the keys of the settled events.
func (t *Track) settledKeys(yield func(uint64) bool) {
	settled := cursor{index: *t.index}
	for i := range settled.len() {
		if !yield(settled.at(i).key) {
			return
		}
	}
}

// apply feeds the reducer. Where the event is in the store already, kept says where.
func (t *Track) apply(e model.Event, kept *Entry) bool {
	t.settled.Recall(&e, t.settledKeys)
	s := t.session()
	held := s.HeldCount()
	placed := s.Apply(e)
	if len(placed) == 0 && s.HeldCount() == held {
		return false
	}
	t.holdPin()
	var entry Entry
	if kept != nil {
		entry = *kept
	} else if len(placed) > 0 || t.fork != nil {
		entry = t.store.Keep(e)
	}
	if t.fork != nil {
		t.tail = append(t.tail, entry)
		t.shownDiffers = t.shownDiffers || len(placed) != 1 || entry.flags&flagQueued != 0
	}
	if t.fork != nil && !t.shownDiffers {
		t.shown = slices.Clip(t.tail)
		return true
	}
	for i, p := range placed {
		// The event itself comes last, after any inputs that it released.
		item := entry
		if i < len(placed)-1 {
			item = t.store.Keep(p)
		}
		item.flags &^= flagQueued
		if t.fork != nil {
			t.shown = append(t.shown, item)
		} else {
			t.index.append(item)
		}
	}
	return true
}

// shelving is what a track needs so that the store may release its older bodies.
type shelving struct {
	shelf Shelf
	// pinned is set while the track has bodies that its shelf does not, none of them before pin.
	pinned bool
	pin    int64
	// changes counts the times that the track took something in.
	changes int
}

// SetShelf says where the track gets the bodies that the store has released.
func (t *Track) SetShelf(shelf Shelf) { t.shelf = shelf }

// Pin returns the offset from which the store must keep its bodies for this track, if it must.
func (t *Track) Pin() (offset int64, pinned bool) { return t.pin, t.pinned }

// holdPin comes before the track stores anything.
func (t *Track) holdPin() {
	t.changes++
	if !t.pinned {
		t.pin, t.pinned = t.store.End(), true
	}
}

// Checkpoint is a moment at which all of a track's events had their place.
type Checkpoint struct {
	track   *Track
	offset  int64
	changes int
}

// Checkpoint reports false while a read is under way, since the order may yet change.
func (t *Track) Checkpoint() (Checkpoint, bool) {
	return Checkpoint{track: t, offset: t.store.End(), changes: t.changes}, t.fork == nil
}

// Shelved says that the shelf has every event up to a checkpoint.
func (t *Track) Shelved(upTo Checkpoint) {
	if upTo.track == t {
		t.pin, t.pinned = upTo.offset, t.changes != upTo.changes
	}
}

// Raw returns the bytes of one of the track's events.
func (t *Track) Raw(entry Entry) []byte { return t.store.raw(entry, t.shelf) }
