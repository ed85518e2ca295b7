package watched

import (
	"cmp"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/internal/history/eventlog"
	"blaiseboard/model"
)

// Cached is what one run hands to the next: a summary, and no events.
type Cached struct {
	model.Summary
	// Version is that of the session object which the summary is good for, or 0.
	Version uint64    `json:"version,string"`
	Read    time.Time `json:"read,omitzero"`
}

// Restore shows a session as the last run knew it, which was at the given time.
func (s *Session) Restore(cached *Cached, saved, now time.Time) link.Actions {
	cached.Waiting = nil // Nothing is ever answered from the cache.
	if cached.State.Busy() || cached.State == model.NeedsAction {
		cached.Version = 0 // Such a session can change with no sign in its object.
	}
	s.cached = cached
	s.touch()
	return s.Step(link.Input{Kind: link.Cached, Cache: link.Cache{Saved: saved, Version: cached.Version, Read: cached.Read}}, now)
}

// cacheStandsIn reports whether the cached summary is the best that there is. Where
// the list gives another status, it is not.
func (s *Session) cacheStandsIn(live *model.Summary) bool {
	if s.cached == nil || !live.Unread || len(live.Waiting) > 0 {
		return false
	}
	object := s.track.Object()
	switch {
	case s.objectAt.IsZero(), object.Version == s.cached.Version && !s.deleted:
		return true
	case live.State == model.Terminated:
		return s.cached.State == model.Terminated
	}
	return object.Status == s.cached.Status
}

// ToCache returns what the next run should know, or nil where there is nothing.
func (s *Session) ToCache() *Cached {
	if s.deleted || s.track.Unread() && s.cached == nil {
		return nil
	}
	cached := &Cached{Summary: s.Row().Summary, Read: s.link.LastRead()}
	switch {
	case cached.Unread:
		return nil
	case s.objectAt.IsZero() && s.cached != nil:
		cached.Version, cached.Read = s.cached.Version, s.cached.Read
	case s.link.Verified():
		cached.Version = s.track.Object().Version
	}
	cached.Waiting, cached.Settled, cached.Request = nil, nil, ""
	return cached
}

// Recalled is a session as the archive gives it back.
type Recalled struct {
	Row *Cached
	// AsOf is when the row was last known to be right.
	AsOf time.Time
	// HasLog is set where the archive has all the events that the row was made from.
	HasLog bool
}

// Snapshot is what the archive should hold of a session.
type Snapshot struct {
	Row       *Cached
	LastEvent time.Time
	// Log is nil where the history has not been read. Otherwise it ends at Checkpoint.
	Log        model.Log
	Checkpoint eventlog.Checkpoint
	// Reading is set while a read may yet change the order of the log. Its end changes the session again.
	Reading bool
}

// Handle is a session of a running board, as the archiver sees it. It is safe for concurrent use.
type Handle interface {
	Identity() (model.SourceID, model.SessionKey)
	// TakeDeletion reports, once, that the source has deleted the session.
	TakeDeletion() bool
	Snapshot() (snapshot *Snapshot, inArchive bool)
	// Saved says whether the archive now has the log, and whether the board may let go of its events.
	Saved(upTo eventlog.Checkpoint, hasLog, shelved bool)
}

// Snapshot is nil where this run has learnt nothing of the session that is worth keeping.
func (s *Session) Snapshot() *Snapshot {
	checkpoint, ordered := s.track.Checkpoint()
	unread := s.track.Unread()
	if s.deleted || s.objectAt.IsZero() || unread && s.Settled() {
		return nil
	}
	snapshot := &Snapshot{Row: cmp.Or(s.ToCache(), &Cached{Summary: s.track.Summary()})}
	snapshot.LastEvent = cmp.Or(snapshot.Row.LastEvent, s.Object().Updated)
	if unread {
		snapshot.Row.Version = 0
	} else {
		snapshot.Log, snapshot.Checkpoint, snapshot.Reading = s.Log(), checkpoint, !ordered
	}
	return snapshot
}
