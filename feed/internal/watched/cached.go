package watched

import (
	"time"

	"blaiseboard/feed/internal/link"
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
