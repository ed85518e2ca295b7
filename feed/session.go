package feed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"blaiseboard/internal/api"
	"blaiseboard/internal/eventlog"
	"blaiseboard/internal/recording"
	"blaiseboard/model"
)

// session is one live session: its track, and the state of its link.
type session struct {
	src *source
	id  string
	// hurry counts the people who are waiting on this session's requests.
	hurry atomic.Int32
	// readTurn is held for one read of the history at a time.
	readTurn chan struct{}

	mu      sync.Mutex
	track   *eventlog.Track
	preview preview
	shown   *model.Row
	// cached stands in for the track until the history has been read.
	cached   *cachedSession
	observed time.Time
	// disputes counts the lists in a row whose status was not the events'.
	disputes                 int
	deleted, dropped, asking bool

	// streaming is set while the stream's loop runs, and open while its stream does.
	streaming, open bool
	closeStream     context.CancelFunc
	streamErr       error
	// A read is current if epoch, which counts the stream's openings and endings, did not move during it.
	epoch int

	// reading is set while the history's loop runs, and wanted while it has a read to start.
	reading, wanted bool
	priority        api.Priority
	readErr         error
	readAt          time.Time
	// behind is set from when events may have been missed until a current read.
	behind bool
	// trusted is when the row was last known to be right.
	trusted  time.Time
	recorded model.LinkState

	answers map[string]answerState
}

func newSession(src *source, id string) *session {
	return &session{
		src: src, id: id, track: eventlog.NewTrack(&src.board.store, id, true),
		readTurn: make(chan struct{}, 1), behind: true,
	}
}

func (s *session) key() model.SessionKey { return model.SessionKey{Source: s.src.Name, ID: s.id} }

// update makes a change under the lock, and tells the views.
func (s *session) update(change func()) {
	s.mu.Lock()
	s.shown = nil
	change()
	s.shown = nil
	if s.src.board.recorder != nil {
		if link := s.link(); link.State != s.recorded {
			s.recorded = link.State
			s.record(recording.Line{Kind: recording.Link, Link: &link})
		}
	}
	s.mu.Unlock()
	s.src.board.changed(s)
}

func (s *session) record(line recording.Line) {
	if w := s.src.board.recorder; w != nil {
		line.Source, line.Session = s.src.Name, s.id
		w.Write(line, s.src.client.Key())
	}
}

// The methods from here on that take no lock expect it to be held.

func (s *session) row() *model.Row {
	if s.shown != nil {
		return s.shown
	}
	row := &model.Row{Summary: s.track.Summary(), Source: s.src.Name, Link: s.link(), Preview: s.preview.text()}
	if s.cached != nil && row.Unread && len(row.Waiting) == 0 && (row.State != model.Terminated || s.cached.State == model.Terminated) {
		row.Summary = s.cached.Summary
	}
	for _, id := range slices.Sorted(maps.Keys(s.answers)) {
		if _, open := row.Awaited(id); !open && s.answers[id] != answerSending {
			delete(s.answers, id)
		} else if s.answers[id] != answerUnclear {
			row.Sent = append(row.Sent, id)
		}
	}
	s.shown = row
	return row
}

func (s *session) current() *model.Row {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.row()
}

func (s *session) link() model.Link {
	stale := func(since time.Time, problem string) model.Link {
		return model.Link{State: model.Stale, Since: since, Problem: problem}
	}
	down := s.src.outage.Load()
	switch {
	case s.deleted:
		return model.Link{State: model.Polled}
	case s.open && !s.behind:
		return model.Link{State: model.Live}
	case s.streamErr != nil && !s.open:
		return stale(s.trusted, s.streamErr.Error())
	case s.behind && s.readErr != nil:
		return stale(s.trusted, s.readErr.Error())
	case s.observed.IsZero() && s.cached != nil:
		return stale(s.trusted, "from the last run's cache")
	case down != nil && !s.open && (s.behind || down.since.IsZero()):
		return stale(s.trusted, down.problem)
	case down != nil && !s.open:
		return stale(down.since, down.problem)
	case s.behind:
		return model.Link{State: model.CatchingUp, Since: s.trusted}
	}
	return model.Link{State: model.Polled}
}

// fallBehind notes that events may be missing from here on.
func (s *session) fallBehind() {
	if !s.behind && !s.observed.IsZero() {
		s.trusted = time.Now()
	}
	s.behind = true
}

func (s *session) divert() {
	s.track.Divert()
	s.record(recording.Line{Kind: recording.Reading})
}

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
			s.requestRead(api.Changed)
		}
		s.plan()
	})
}

func readPriority(o model.Object, first bool) api.Priority {
	switch {
	case !first || time.Since(o.Created) < time.Minute:
		return api.Changed
	case o.Archived || o.Status == model.StatusTerminated:
		return api.Recheck
	}
	return api.FirstRead
}

// plan starts whatever the session now needs: a stream, which reads the history once it is open, or just a read.
func (s *session) plan() {
	if !s.src.following.Load() || s.observed.IsZero() {
		return
	}
	if !s.streaming && s.wantsStream() {
		s.streaming = true
		s.src.board.spawn(s.followStream)
	}
	if !s.streaming && (s.wanted || s.hurry.Load() > 0 && s.track.Unread()) {
		s.requestRead(s.priority)
	}
}

func (s *session) wantsStream() bool {
	s.shown = nil
	row := s.row()
	if row.State == model.Terminated || s.dropped {
		return false
	}
	status := s.track.Object().Status
	return s.src.roomy.Load() || s.hurry.Load() > 0 || row.State.Busy() || row.State == model.NeedsAction ||
		s.behind && (status == model.StatusRunning || status == model.StatusRescheduling)
}

// errGone is for a session that its source no longer has.
var errGone = errors.New("the source has no such session")

// fetchObject reads the session object, and so learns whether the session still exists.
func (s *session) fetchObject(ctx context.Context, priority api.Priority) error {
	asked := time.Now()
	raw, err := s.src.client.Call(ctx, api.Request{Turn: s.turn(priority), Path: api.SessionPath(s.id, "")})
	if api.KindOf(err) == api.NotFound {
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

func (s *session) turn(priority api.Priority) api.Turn {
	return api.Turn{Priority: priority, Hurry: &s.hurry}
}
