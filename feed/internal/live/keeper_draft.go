package live

import (
	"context"
	"encoding/json"

	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/history/words"
)

// draft is a session's update, with the moment at which it was made.
type draft struct {
	session *session
	archive.Update
	checkpoint eventlog.Checkpoint
}

func (k *keeper) saveBatch(ctx context.Context, batch []*session) error {
	var drafts []*draft
	var updates []*archive.Update
	for _, s := range batch {
		if d := k.draft(s); d != nil {
			drafts, updates = append(drafts, d), append(updates, &d.Update)
		}
	}
	if err := k.archive.Save(ctx, updates); err != nil {
		return err
	}
	for _, d := range drafts {
		d.saved()
	}
	return nil
}

// draft returns nil where there is nothing to save now.
func (k *keeper) draft(s *session) *draft {
	d := &draft{session: s}
	cached := look(s, func(w *watched.Session) *watched.Cached {
		track := w.Track()
		checkpoint, ordered := track.Checkpoint()
		switch {
		case w.Deleted():
			s.archived.Store(false)
			k.erase(s.key())
			return nil
		case w.ObjectAt().IsZero(), track.Unread() && w.Settled(), !track.Unread() && !ordered:
			// Nothing is new, or a read is under way, whose end will mark the session again.
			return nil
		case !track.Unread():
			d.Log, d.checkpoint = w.Log(), checkpoint
		}
		d.LastEvent = w.Object().Updated
		if cached := w.ToCache(); cached != nil && d.Log != nil {
			return cached
		}
		return &watched.Cached{Summary: track.Summary()}
	})
	if cached == nil {
		return nil
	}
	if !cached.LastEvent.IsZero() {
		d.LastEvent = cached.LastEvent
	}
	d.Key, d.Origin, d.Heading = s.key(), s.src.origin(), words.OfSession(cached.Title, cached.Agent, cached.Metadata)
	d.SubAgents = cached.HasThreadLogs()
	d.Summary, _ = json.Marshal(cached) // A summary that cannot be written only costs a read at the next start.
	return d
}

func (d *draft) saved() {
	s := d.session
	s.archived.Store(d.Coverage == archive.Whole)
	// The events of a session that the limits keep out can be let go too, if they are few enough to be read again.
	if d.Log != nil && (d.Coverage == archive.Whole || d.Coverage == archive.Removed && d.Log.Len() <= archive.LongestRevived) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.watched.Track().Shelved(d.checkpoint)
	}
}
