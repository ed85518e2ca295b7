package feed

import (
	"context"
	"errors"
	"time"

	"blaiseboard/internal/client"
	"blaiseboard/internal/logformat/recording"
	"blaiseboard/model"
)

// healthyAfter is how long a stream must last for its end to be routine.
const healthyAfter = 5 * time.Second

var errSlept = errors.New("the stream did not survive a sleep")

// followStream keeps a stream open while the session needs one. Every opening
// and every ending is followed by a read of the history.
func (s *session) followStream(ctx context.Context) {
	for failures := 0; ; failures++ {
		healthy, err := s.streamOnce(ctx)
		if ctx.Err() != nil {
			return
		}
		again := false
		s.update(func() {
			wasOpen, wasLive := s.open, s.open && !s.behind
			s.fallBehind()
			if broke := new(client.Error); wasLive && errors.As(err, &broke) && broke.Stalled {
				s.trusted = s.trusted.Add(-s.src.board.options.pace.stall)
			}
			s.open, s.closeStream, s.preview = false, nil, preview{}
			if !errors.Is(s.streamErr, errSlept) || err != nil {
				s.streamErr = err
			}
			if s.epoch++; !s.wantsStream() {
				s.streaming, s.streamErr = false, nil
			}
			// A stream that will not open still leaves the history to go by.
			if again = s.streaming; !again || !wasOpen {
				s.requestRead(client.Changed)
			}
		})
		if healthy {
			failures = 0
		}
		if !again || !s.src.backOff(ctx, failures) {
			return
		}
	}
}

// streamOnce reports whether the stream did its job for a while before it ended.
func (s *session) streamOnce(ctx context.Context) (healthy bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var openedAt time.Time
	opened := func() {
		openedAt = time.Now()
		s.update(func() {
			s.fallBehind()
			s.divert()
			s.open, s.closeStream, s.streamErr = true, cancel, nil
			s.epoch++
			s.requestRead(client.CatchUp)
		})
	}
	priority := client.FirstRead
	if row := s.current(); row.State.Busy() || row.State == model.NeedsAction || row.Status == model.StatusRunning {
		priority = client.OpenStream
	}
	err = s.src.client.Stream(ctx, s.turn(priority), s.id, opened, func(e model.Event) {
		s.update(func() { healthy = s.take(e) || healthy })
	})
	return healthy || !openedAt.IsZero() && time.Since(openedAt) > healthyAfter, err
}

// take applies one event of the stream, and reports whether it was news.
func (s *session) take(e model.Event) bool {
	s.preview.take(e)
	if e.Type.IsPreview() || !s.track.Append(e) {
		return false
	}
	s.record(recording.Line{Kind: recording.Event, Event: e.Raw})
	switch e.Type {
	case model.Unreadable:
		s.fallBehind() // The history may hold a good copy.
		s.requestRead(client.CatchUp)
	case model.SessionTerminated, model.SessionDeleted:
		s.endStream()
	default:
	}
	return true
}

func (s *session) endStream() {
	if s.closeStream != nil {
		s.closeStream()
	}
}

// abandonStream gives up a stream that may have died while the machine slept.
func (s *session) abandonStream(since time.Time) {
	if !s.open {
		return
	}
	if !s.behind {
		s.trusted = since
	}
	s.behind, s.open, s.streamErr = true, false, errSlept
	s.epoch++
	s.endStream()
}
