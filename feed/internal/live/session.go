package live

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/schedule"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/model"
)

// session puts a lock around a watched session, and does what its link asks for. It decides nothing.
type session struct {
	src *source
	id  string
	// followed is set once the session is watched alone, with no list.
	followed atomic.Bool
	// archived is set while the archive is known to hold the session whole; erased once it has been told of a deletion.
	archived, erased atomic.Bool

	mu      sync.Mutex
	watched *watched.Session
	dropped bool
	// reading and opening are the jobs that are queued or under way.
	reading, opening *turn
	closeStream      context.CancelFunc
	timer            *time.Timer
	progress         readProgress
}

func (s *session) key() model.SessionKey { return model.SessionKey{Source: s.src.Name, ID: s.id} }

// update makes a change under the lock, does the actions that it returns, and tells the views.
func (s *session) update(change func(w *watched.Session, now time.Time) link.Actions) {
	if s.updateLocked(change) {
		s.src.board.changed(s)
	}
}

func (s *session) updateLocked(change func(*watched.Session, time.Time) link.Actions) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	actions := change(s.watched, now)
	if actions != (link.Actions{}) && !s.dropped {
		s.perform(actions, now)
	}
	s.progress.release(s.watched)
	return s.watched.TakeChanged()
}

// step hands the link one input.
func (s *session) step(in link.Input) {
	s.update(func(w *watched.Session, now time.Time) link.Actions { return w.Step(in, now) })
}

// look reads the session under its lock.
func look[T any](s *session, read func(*watched.Session) T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return read(s.watched)
}

func (s *session) deleted() bool { return look(s, (*watched.Session).Deleted) }

func (s *session) row() *model.Row {
	return look(s, (*watched.Session).Row).OnOurClock(s.src.routes.ClockOffset())
}

// perform does a step's actions. The lock is held.
func (s *session) perform(actions link.Actions, now time.Time) {
	if actions.Unqueue {
		s.reading.withdraw()
		s.reading = nil
	}
	if actions.Close {
		s.endStream()
	}
	if actions.Read != schedule.None {
		s.reading = s.queue(s.reading, actions.Read, now, s.readHistory)
	}
	if actions.Open != schedule.None {
		s.opening = s.queue(s.opening, actions.Open, now, s.followStream)
	}
	if actions.Fetch {
		s.queue(nil, schedule.Changed, now, s.askAfter)
	}
	if !actions.WakeAt.IsZero() {
		s.wakeIn(actions.WakeAt.Sub(now))
	}
}

// queue starts a job, or moves the one that there is to another class.
func (s *session) queue(existing *turn, class schedule.Class, now time.Time, job func(context.Context, *turn)) *turn {
	rank := s.watched.Rank(class, now)
	if existing == nil {
		return s.src.gate.enqueue(class, rank, job)
	}
	existing.move(class, rank)
	return existing
}

func (s *session) wakeIn(wait time.Duration) {
	if s.timer != nil {
		s.timer.Reset(wait)
		return
	}
	s.timer = time.AfterFunc(wait, func() {
		s.src.spawn(func(context.Context) { s.step(link.Input{Kind: link.Tick}) })
	})
}
