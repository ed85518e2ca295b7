package runner

import (
	"context"
	"errors"
	"io"
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

const streamPage = 1000

// Stream yields a session's events from the moment that it was opened. It reads
// them from the store at its own pace, so a slow reader holds nothing up.
type Stream struct {
	// AtWork says whether the session had anything running or to do when the stream opened.
	AtWork bool
	runner *Runner
	box    *mailbox
	sent   int64
}

// Stream opens a stream, with or without previews. Close it when done.
func (r *Runner) Stream(ctx context.Context, id string, previews bool) (*Stream, error) {
	box := r.hub.join(id, previews)
	s, err := r.visible(ctx, id)
	if err != nil {
		r.hub.leave(box)
		return nil, err
	}
	return &Stream{AtWork: needsWorker(&s), runner: r, box: box, sent: s.Seq}, nil
}

// Ready yields when there may be something to read.
func (s *Stream) Ready() <-chan struct{} { return s.box.ready }

// Close ends the stream.
func (s *Stream) Close() { s.runner.hub.leave(s.box) }

// Read passes what is new to send. It returns io.EOF after the event that says the session was deleted.
func (s *Stream) Read(ctx context.Context, send func(body []byte) error) error {
	for _, signal := range s.box.drain() {
		var err error
		switch {
		case signal.Preview != nil:
			err = sendValue(signal.Preview, send)
		case signal.Deleted:
			err = store.ErrNotFound
		default:
			err = s.catchUp(ctx, signal.Seq, send)
		}
		if errors.Is(err, store.ErrNotFound) {
			deleted := wire.Event{ID: ids.New("sevt"), Type: model.SessionDeleted, ProcessedAt: wire.Time{Time: time.Now()}}
			return errors.Join(io.EOF, sendValue(deleted, send))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// catchUp stops at the signalled event, so that no message overtakes its own previews.
func (s *Stream) catchUp(ctx context.Context, upTo int64, send func([]byte) error) error {
	for more := s.sent < upTo; more; {
		var events []store.Event
		var err error
		query := store.EventQuery{After: s.sent, Before: upTo + 1, Superseded: true, Limit: streamPage}
		if events, more, err = s.runner.store.Events(ctx, s.box.session, query); err != nil {
			return err
		}
		for _, event := range events {
			if err := send(event.Body); err != nil {
				return err
			}
			s.sent = event.Seq
		}
	}
	return nil
}

func sendValue(value any, send func([]byte) error) error {
	body, err := wire.Encode(value)
	if err != nil {
		return err
	}
	return send(body)
}
