package feed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"blaiseboard/internal/client"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/model"
)

// observe takes in a session object that was asked for at the given time.
func (s *session) observe(o model.Object, raw []byte, asked time.Time) {
	s.mu.Lock()
	outdated, first := asked.Before(s.observed), s.observed.IsZero()
	news := first || s.deleted || o.Version != s.track.Object().Version
	if status := s.row().Status; outdated || s.row().Unread || status == o.Status || status == model.StatusTerminated {
		s.disputes = 0
	} else {
		s.disputes++
	}
	// Once may be a race with the stream. Twice is worth one read.
	disputed := s.disputes == 2
	s.mu.Unlock()
	if outdated || !news && !disputed {
		return
	}
	s.update(func() {
		unchanged := first && s.cached != nil && s.cached.Version == o.Version && s.cached.quiet()
		s.observed, s.deleted = asked, false
		s.track.SetDeleted(false)
		s.track.Observe(o)
		s.record(recording.Line{Kind: recording.Object, Object: raw})
		s.shown = nil
		switch row := s.row(); {
		case unchanged:
			s.behind, s.readAt = false, s.cached.Read
		case !s.open:
			s.fallBehind()
			s.epoch++
			s.wanted, s.priority = true, readPriority(o, first)
		case disputed, row.State == model.Running && !o.Updated.IsZero() && row.Since.Equal(o.Updated):
			s.requestRead(client.Changed)
		}
		s.plan()
	})
}

func readPriority(o model.Object, first bool) client.Priority {
	switch {
	case !first || time.Since(o.Created) < time.Minute:
		return client.Changed
	case o.Archived || o.Status == model.StatusTerminated:
		return client.Recheck
	}
	return client.FirstRead
}

// errGone is for a session that its source no longer has.
var errGone = errors.New("the source has no such session")

// fetchObject reads the session object, and so learns whether the session still exists.
func (s *session) fetchObject(ctx context.Context, priority client.Priority) error {
	asked := time.Now()
	raw, err := s.src.client.Call(ctx, client.Request{Turn: s.turn(priority), Path: client.SessionPath(s.id, "")})
	if client.KindOf(err) == client.NotFound {
		s.markDeleted()
		return errGone
	}
	if err != nil {
		return err
	}
	return s.takeObject(raw, asked)
}

func (s *session) takeObject(raw []byte, asked time.Time) error {
	o, err := model.DecodeObject(raw)
	if err == nil && o.ID != s.id {
		err = fmt.Errorf("it is for session %s", o.ID)
	}
	if err != nil {
		return fmt.Errorf("the session object cannot be used: %w", err)
	}
	s.observe(o, raw, asked)
	return nil
}

func (s *session) markDeleted() {
	s.update(func() {
		s.deleted, s.observed = true, time.Now()
		s.track.SetDeleted(true)
		s.record(recording.Line{Kind: recording.Gone})
		s.endStream()
	})
}
