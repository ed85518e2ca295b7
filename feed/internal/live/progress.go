package live

import (
	"context"
	"errors"
	"slices"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/watched"
)

var errClosed = errors.New("the board has been closed")

// readProgress counts a session's reads, for those who wait on one.
type readProgress struct {
	begun, ended int
	// err is how the last one ended.
	err     error
	waiters []readWaiter
}

type readWaiter struct {
	// read is the number of the first read that will do, or 0 where none is needed.
	read int
	// untilSettled waits, besides, for as many more reads as it takes to make the row current.
	untilSettled bool
	// done is called with the session's lock held.
	done func(error)
}

// release calls the waiters that have what they wait for.
func (p *readProgress) release(w *watched.Session) {
	if len(p.waiters) == 0 {
		return
	}
	p.waiters = slices.DeleteFunc(p.waiters, func(waiter readWaiter) bool {
		switch {
		case p.ended < waiter.read:
			return false
		case p.err == nil && waiter.untilSettled && !w.Settled():
			return false
		}
		waiter.done(p.err)
		return true
	})
}

// whenSettled calls done once the row is current, or a read has failed.
func (s *session) whenSettled(done func(error)) {
	s.update(func(w *watched.Session, now time.Time) link.Actions {
		if s.progress.err == nil {
			s.progress.waiters = append(s.progress.waiters, readWaiter{untilSettled: true, done: done})
			return link.Actions{}
		}
		return s.demand(w, now, readWaiter{untilSettled: true, done: done})
	})
}

func (s *session) demand(w *watched.Session, now time.Time, waiter readWaiter) link.Actions {
	waiter.read = s.progress.begun + 1
	s.progress.waiters = append(s.progress.waiters, waiter)
	return w.Step(link.Input{Kind: link.Demanded}, now)
}

// readNow reads the history once, for someone who is waiting on it.
func (s *session) readNow(ctx context.Context) error { return s.awaitRead(ctx, false) }

// readUntilSettled reads the history, and again for as long as the session object casts doubt on it.
func (s *session) readUntilSettled(ctx context.Context) error { return s.awaitRead(ctx, true) }

func (s *session) awaitRead(ctx context.Context, untilSettled bool) error {
	if err := s.src.gate.tooLongToWait(); err != nil {
		return err
	}
	result := make(chan error, 1)
	s.update(func(w *watched.Session, now time.Time) link.Actions {
		return s.demand(w, now, readWaiter{untilSettled: untilSettled, done: func(err error) { result <- err }})
	})
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-s.src.ctx.Done():
		return errClosed
	}
}
