package feed

import (
	"sort"
	"sync"
	"time"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/model"
)

// Replay plays files as a board. Every moment is worked out when it opens, so
// going anywhere, forward or back, is one search for each session.
// It is safe for concurrent use.
type Replay struct {
	store    eventlog.Store
	sessions []*tape
	authors  decisions.Authors
	// times holds the time of each moment, in nanoseconds.
	times    []int64
	stops    []int
	timeless bool
	wake     chan struct{}

	mu       sync.Mutex
	position int
}

// tape is one session's frames, in order.
type tape struct {
	key    model.SessionKey
	frames []frame
	stops  []int
	// shown counts the frames up to the one that the last update gave.
	shown int
}

// frame is a session after one moment. Most events change only the fields
// kept here, and share the rest of the row with the frame before.
type frame struct {
	moment    int
	at        int64
	base      *model.Row
	reason    string
	tools     []model.ToolCount
	events    int
	lastEvent time.Time
	log       eventlog.Bookmark
}

func (f *frame) row() *model.Row {
	row := *f.base
	row.Reason, row.Tools, row.Events, row.LastEvent = f.reason, f.tools, f.events, f.lastEvent
	return &row
}

// through counts the frames up to and including a moment.
func (t *tape) through(moment int) int {
	return sort.Search(len(t.frames), func(i int) bool { return t.frames[i].moment > moment })
}

// Close frees the replay's temporary file.
func (r *Replay) Close() { r.store.Close() }

// Len counts the moments. There is at least one.
func (r *Replay) Len() int { return len(r.times) }

// Position is the moment on show.
func (r *Replay) Position() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.position
}

// Seek shows a moment. One that is out of range is the nearest end.
func (r *Replay) Seek(moment int) {
	r.mu.Lock()
	r.position = max(0, min(moment, r.Len()-1))
	r.mu.Unlock()
	signal(r.wake)
}

// Time is when a moment happened. In a timeless replay the moments are a second apart.
func (r *Replay) Time(moment int) time.Time { return time.Unix(0, r.times[moment]) }

// Timeless reports whether no log had times.
func (r *Replay) Timeless() bool { return r.timeless }

// Stops lists the moments at which a session stopped, in order.
func (r *Replay) Stops() []int { return r.stops }

// StopsOf is [Replay.Stops] for one session.
func (r *Replay) StopsOf(key model.SessionKey) []int {
	for _, t := range r.sessions {
		if t.key == key {
			return t.stops
		}
	}
	return nil
}

// Changed is signalled after a seek.
func (r *Replay) Changed() <-chan struct{} { return r.wake }

// Update returns the rows that differ from the last update's.
func (r *Replay) Update() model.Update {
	r.mu.Lock()
	defer r.mu.Unlock()
	var update model.Update
	for _, t := range r.sessions {
		switch n := t.through(r.position); n {
		case t.shown:
		case 0:
			t.shown, update.Removed = 0, append(update.Removed, t.key)
		default:
			t.shown, update.Rows = n, append(update.Rows, t.frames[n-1].row())
		}
	}
	return update
}

// Log returns what was known of a session's events at the moment on show, or nil.
func (r *Replay) Log(key model.SessionKey) model.Log {
	for _, t := range r.sessions {
		if t.key != key {
			continue
		}
		if n := t.through(r.Position()); n > 0 {
			return t.frames[n-1].log.Log()
		}
	}
	return nil
}

// GivenBy names the rule or person that gave the verdict on a call, where a recording says: `rule "name"`, "a person" or "".
func (r *Replay) GivenBy(session model.SessionKey, call string) string {
	return r.authors.GivenBy(session, call)
}
