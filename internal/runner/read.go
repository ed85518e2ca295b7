package runner

import (
	"context"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/store"
)

// Get returns a session's object.
func (r *Runner) Get(ctx context.Context, id string) (wire.Session, error) {
	s, err := r.visible(ctx, id)
	return r.object(&s), err
}

// visible returns a session, unless it is being erased.
func (r *Runner) visible(ctx context.Context, id string) (store.Session, error) {
	s, err := r.store.Get(ctx, id)
	if err == nil && s.Erase {
		err = store.ErrNotFound
	}
	return s, err
}

// List returns a page of sessions, and the position to go on from if there are more.
func (r *Runner) List(ctx context.Context, query store.ListQuery) ([]wire.Session, *store.Position, error) {
	limit := query.Limit
	query.Limit++
	sessions, err := r.store.List(ctx, query)
	var next *store.Position
	if len(sessions) > limit {
		sessions = sessions[:limit]
		next = &store.Position{Created: sessions[limit-1].Created, ID: sessions[limit-1].ID}
	}
	objects := make([]wire.Session, len(sessions))
	for i := range sessions {
		objects[i] = r.object(&sessions[i])
	}
	return objects, next, err
}

// History returns a page of a session's events, and whether there are more.
func (r *Runner) History(ctx context.Context, id string, query store.EventQuery) ([]store.Event, bool, error) {
	return r.store.Events(ctx, id, query)
}

// Await blocks until a session's record meets a condition, and returns that record.
func (r *Runner) Await(ctx context.Context, id string, met func(*store.Session) bool) (store.Session, error) {
	box := r.hub.join(id, false)
	defer r.hub.leave(box)
	for {
		box.drain()
		s, err := r.store.Get(ctx, id)
		if err != nil || met(&s) {
			return s, err
		}
		select {
		case <-box.ready:
		case <-ctx.Done():
			return s, ctx.Err()
		}
	}
}
