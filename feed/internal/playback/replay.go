package playback

import (
	"sort"
	"sync"
	"time"

	"blaiseboard/internal/client"
	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/operator/decisions"
	"blaiseboard/model"
)

// Replay plays files as a board. Going anywhere, forward or back, takes one search for each
// session, and the few events since that session's last snapshot. It is safe for concurrent use.
type Replay struct {
	store   eventlog.Store
	wake    chan struct{}
	loading loading

	mu       sync.Mutex
	sessions []*tape
	byKey    map[model.SessionKey]*tape
	authors  decisions.Authors
	// steps counts those that have been read. They become moments when they are put in order.
	steps int
	// whole is set once every step of the files is a moment.
	whole bool
	// times holds the time of each moment, in nanoseconds.
	times             []int64
	stops             []int
	timeless          bool
	opening, position int
}

// Close stops any loading, and frees the replay's temporary file.
func (r *Replay) Close() {
	r.loading.stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.store.Close()
}

// Len counts the moments. There is at least one.
func (r *Replay) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.times)
}

// Position is the moment on show.
func (r *Replay) Position() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.position
}

// Seek shows a moment. One that is out of range is the nearest end.
func (r *Replay) Seek(moment int) {
	r.mu.Lock()
	r.position = max(0, min(moment, len(r.times)-1))
	r.mu.Unlock()
	r.wakeReader()
}

// Time is when a moment happened. In a timeless replay the moments are a second apart.
func (r *Replay) Time(moment int) time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Unix(0, r.times[moment])
}

// Timeless reports whether no log had times.
func (r *Replay) Timeless() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.timeless
}

// Stops lists the moments at which a session stopped, in order.
func (r *Replay) Stops() []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stops
}

// StopsOf is [Replay.Stops] for one session.
func (r *Replay) StopsOf(key model.SessionKey) []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.byKey[key]; t != nil {
		return t.stops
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
	now := time.Unix(0, r.times[r.position])
	for _, t := range r.sessions {
		switch n := t.through(r.position); {
		case n == t.shown && !t.amended && !t.abandonmentChanged(now):
		case n > 0:
			t.shown, update.Rows = n, append(update.Rows, t.rowAsOf(n-1, now))
		case t.shown > 0:
			t.shown, t.midTurn, update.Removed = 0, nil, append(update.Removed, t.key)
		}
		t.amended = false
	}
	return update
}

// Log returns what was known of a session's events at the moment on show, or nil.
func (r *Replay) Log(key model.SessionKey) model.Log {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.byKey[key]
	if t == nil || t.through(r.position) == 0 {
		return nil
	}
	return t.journal.Log(t.through(r.position) - 1)
}

// GivenBy names the rule or person that gave the verdict on a call, where a recording says.
func (r *Replay) GivenBy(session model.SessionKey, call string) model.Author {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.authors.GivenBy(session, call)
}

// through counts the steps up to and including a moment.
func (t *tape) through(moment int) int {
	return sort.Search(t.ordered, func(i int) bool { return int(t.steps[i].moment) > moment })
}

// ConsoleLink is where the Console shows a session. It takes the default workspace, as a log does not name its own.
func (r *Replay) ConsoleLink(key model.SessionKey, event string) string {
	return client.ConsoleLink("", key.ID, event)
}

func (r *Replay) wakeReader() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}
