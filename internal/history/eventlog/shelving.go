package eventlog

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
