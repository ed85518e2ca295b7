package feed

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"blaiseboard/internal/client"
	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/logformat/recording"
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
	priority        client.Priority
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

func (s *session) turn(priority client.Priority) client.Turn {
	return client.Turn{Priority: priority, Hurry: &s.hurry}
}
