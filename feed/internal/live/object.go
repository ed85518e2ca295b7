package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/client"
	"blaiseboard/model"
)

// errGone is for a session that its source no longer has.
var errGone = errors.New("the source has no such session")

// observe takes in a session object that was asked for at the given time, and adds the session if it is new.
func (src *source) observe(o model.Object, raw []byte, asked time.Time) *session {
	s := src.session(o.ID)
	o.Abilities = cmp.Or(src.Abilities, o.Abilities)
	seen := watched.Sighting{Object: o, Raw: raw, Asked: asked, SelfHosted: src.environments.selfHosted(o), ClockOffset: src.routes.ClockOffset()}
	s.update(func(w *watched.Session, now time.Time) link.Actions { return w.Observe(seen, now) })
	return s
}

// fetchObject reads a session object. It adds no session that the source does not have.
func (src *source) fetchObject(ctx context.Context, t *turn, id string) (*session, error) {
	t.sentAt = time.Now()
	raw, err := src.Conn.Get(ctx, t, id)
	if client.KindOf(err) == client.NotFound {
		if s := src.known(id); s != nil {
			s.update((*watched.Session).MarkDeleted)
		}
		return nil, errGone
	}
	if err != nil {
		return nil, err
	}
	return src.takeObject(id, raw, t.sentAt)
}

func (s *session) fetchObject(ctx context.Context, t *turn) error {
	_, err := s.src.fetchObject(ctx, t, s.id)
	return err
}

func (src *source) takeObject(id string, raw []byte, asked time.Time) (*session, error) {
	o, err := model.DecodeObject(raw)
	if err == nil && o.ID != id {
		err = fmt.Errorf("it is for session %s", o.ID)
	}
	if err != nil {
		return nil, fmt.Errorf("the session object cannot be used: %w", err)
	}
	return src.observe(o, raw, asked), nil
}

// askAfter finds out what became of a session that the list left out. It may be
// archived or deleted, or a page may have shifted under the read.
func (s *session) askAfter(ctx context.Context, t *turn) {
	err := s.fetchObject(ctx, t)
	if err != nil && !errors.Is(err, errGone) && ctx.Err() == nil {
		s.step(link.Input{Kind: link.ListDown, Problem: err.Error()})
	}
	s.step(link.Input{Kind: link.Fetched})
}
