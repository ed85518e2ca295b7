package feed

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"blaiseboard/internal/client"
	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/internal/protocol/jsonsplit"
	"blaiseboard/internal/protocol/standin"
	"blaiseboard/model"
)

const (
	// Past longHistory events, which is ten pages, a history is read from its end.
	longHistory = 10_000
	pageRetries = 4
)

// requestRead has the history read soon. The lock is held.
func (s *session) requestRead(priority client.Priority) {
	if !s.wanted || priority < s.priority {
		s.priority = priority
	}
	s.wanted = true
	if !s.reading && !s.deleted && s.src.following.Load() {
		s.reading = true
		s.src.board.spawn(s.keepReading)
	}
}

// keepReading reads the history until no more is wanted. It never gives up.
func (s *session) keepReading(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		s.mu.Lock()
		s.reading = s.wanted && !s.deleted && !s.dropped
		reading, priority := s.reading, max(s.priority, client.Watched)
		s.mu.Unlock()
		if !reading {
			return
		}
		if s.readHistory(ctx, priority) == nil {
			failures = 0
			continue
		}
		s.src.backOff(ctx, failures)
		failures++
	}
}

// readNow reads the history for someone who is waiting on it.
func (s *session) readNow(ctx context.Context) error {
	s.hurry.Add(1)
	defer s.hurry.Add(-1)
	return s.readHistory(ctx, client.Operator)
}

func (s *session) readHistory(ctx context.Context, priority client.Priority) error {
	select {
	case s.readTurn <- struct{}{}:
		defer func() { <-s.readTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	r := historyRead{session: s, turn: s.turn(priority)}
	s.update(func() {
		s.wanted = false
		s.divert()
		r.epoch, r.settled = s.epoch, s.track.Settled()
	})
	err := r.run(ctx)
	if client.KindOf(err) == client.NotFound && errors.Is(s.fetchObject(ctx, priority), errGone) {
		return errGone
	}
	s.update(func() {
		if s.readErr = err; err != nil {
			s.requestRead(max(priority, client.CatchUp))
			return
		}
		current := r.epoch == s.epoch
		r.merge(eventlog.Read{Whole: true, Current: current})
		s.cached, s.readAt = nil, time.Now()
		if current {
			s.behind, s.trusted = false, s.readAt
		}
		s.plan()
	})
	return err
}

// historyRead is one pass over a session's history.
type historyRead struct {
	*session
	turn           client.Turn
	epoch, settled int
	batch          []eventlog.Entry
}

// page is what one page of history held.
type page struct {
	entries     []eventlog.Entry
	known       int
	first, last time.Time
}

func (r *historyRead) run(ctx context.Context) error {
	if r.settled > longHistory {
		if done, err := r.newestFirst(ctx); done || err != nil {
			return err
		}
		r.batch = nil
	}
	for pager := r.pages("asc", "1000"); !pager.Done; {
		p, err := r.next(ctx, pager)
		r.batch = append(r.batch, p.entries...)
		if errors.Is(err, client.ErrCursorLoop) {
			return r.checkEnd(ctx)
		}
		if err != nil {
			return err
		}
		if r.settled == 0 && !pager.Done {
			// A first read has nothing to be woven into, so no page need wait for the next.
			r.update(func() { r.merge(eventlog.Read{}) })
		}
	}
	return nil
}

// newestFirst reads back until a whole page is known. It reports false if the
// source would not give that order.
func (r *historyRead) newestFirst(ctx context.Context) (bool, error) {
	for pager := r.pages("desc", "250"); !pager.Done; {
		p, err := r.next(ctx, pager)
		if !p.first.IsZero() && p.last.Sub(p.first) > 0 && len(r.batch) == 0 {
			return false, nil
		}
		r.batch = append(r.batch, p.entries...)
		if p.known > 0 && p.known == len(p.entries) {
			break
		}
		if err != nil {
			return false, err
		}
	}
	slices.Reverse(r.batch)
	return true, nil
}

// checkEnd accepts a read that ended on a looping cursor only if it holds the newest event.
func (r *historyRead) checkEnd(ctx context.Context) error {
	r.update(func() {
		if r.settled == 0 {
			r.merge(eventlog.Read{})
		}
	})
	newest, err := r.next(ctx, r.pages("desc", "1"))
	if err != nil && !errors.Is(err, client.ErrCursorLoop) {
		return err
	}
	if len(newest.entries) == 0 && len(r.batch)+r.settled > 0 ||
		len(newest.entries) > newest.known && !slices.ContainsFunc(r.batch, newest.entries[0].Same) {
		return fmt.Errorf("the history cannot be read to its end: %w", client.ErrCursorLoop)
	}
	return nil
}

func (r *historyRead) pages(order, limit string) *client.Pager {
	query := url.Values{"limit": {limit}, "order": {order}}
	return r.src.client.Pages(client.Request{Turn: r.turn, Path: client.SessionPath(r.id, "/events"), Query: query})
}

// next reads one page. It tries again where it stands, so that one fault does not undo a long read.
func (r *historyRead) next(ctx context.Context, pager *client.Pager) (page, error) {
	for failures := 0; ; failures++ {
		var p page
		err := pager.Next(ctx, func(raw []byte, _ int, tooLarge bool) error {
			if tooLarge {
				r.stage(&p, standin.For(raw, jsonsplit.ErrTooLarge))
			} else {
				r.stage(&p, standin.Decode(raw))
			}
			return nil
		})
		if err == nil || pager.Done {
			return p, err
		}
		r.update(func() { r.readErr = err })
		if !client.KindOf(err).Passing() || failures >= pageRetries || !r.src.backOff(ctx, failures) {
			return page{}, err
		}
	}
}

func (r *historyRead) stage(p *page, e model.Event) {
	r.mu.Lock()
	entry, known := r.track.Stage(e)
	r.mu.Unlock()
	if p.entries = append(p.entries, entry); known {
		p.known++
	}
	if !e.At.IsZero() {
		if p.last = e.At; p.first.IsZero() {
			p.first = e.At
		}
	}
}

// merge hands the batch to the track. The lock is held.
func (r *historyRead) merge(read eventlog.Read) {
	news := r.track.Merge(r.batch, read)
	if r.batch = nil; r.src.board.recorder == nil {
		return
	}
	for _, entry := range news {
		r.record(recording.Line{Kind: recording.History, Event: r.src.board.store.Raw(entry)})
	}
	r.record(recording.Line{Kind: recording.Read, Read: &read})
}
