package server

import (
	"context"
	"io"
	"net/http"
	"slices"
	"time"

	"blaiseboard/model"
)

// stream sends events as they happen. Like the hosted service it has no replay and no ids.
func (s *server) stream(w http.ResponseWriter, r *http.Request) error {
	p := params{Values: r.URL.Query()}
	deltas := list[model.Type](&p, "event_deltas")
	if slices.ContainsFunc(deltas, func(t model.Type) bool { return t != model.AgentMessage && t != model.AgentThinking }) {
		p.refuse("event_deltas", "must be agent.message or agent.thinking")
	}
	if p.err != nil {
		return p.err
	}
	stream, err := s.runner.Stream(r.Context(), r.PathValue("id"), slices.Contains(deltas, model.AgentMessage))
	if err != nil {
		return err
	}
	defer stream.Close()
	seated, evict := context.WithCancel(r.Context())
	defer evict()
	place := &seat{session: r.PathValue("id"), evict: evict}
	if err := s.room.enter(place, stream.AtWork); err != nil {
		return err
	}
	defer s.room.leave(place)

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	// An evicted stream must give its descriptor back, and not stay as an idle connection.
	w.Header().Set("Connection", "close")
	w.Header().Set("X-Accel-Buffering", "no")
	out := frames{w, http.NewResponseController(w)}
	heartbeat := time.NewTicker(s.heartbeat)
	defer heartbeat.Stop()
	// Any failure from here on closes the stream, after which a client reads the history.
	for err = out.comment(": connected\n\n"); out.flush() == nil && err == nil; {
		select {
		case <-stream.Ready():
			s.room.markUsed(place)
			err = stream.Read(r.Context(), out.event)
		case <-heartbeat.C:
			err = out.comment(":keepalive\n\n")
		case <-s.closing.Done():
			_ = stream.Read(r.Context(), out.event)
			err = io.EOF
		case <-seated.Done():
			return nil
		}
	}
	return nil
}

// frames writes SSE. A reader that accepts nothing for too long is dropped.
type frames struct {
	w       io.Writer
	control *http.ResponseController
}

func (f frames) comment(text string) error {
	_ = f.control.SetWriteDeadline(time.Now().Add(requestTimeout))
	_, err := io.WriteString(f.w, text)
	return err
}

func (f frames) event(body []byte) error {
	// Once a write fails every later one does, so only the last is checked.
	_ = f.comment("event: message\ndata: ")
	_, _ = f.w.Write(body)
	_, err := io.WriteString(f.w, "\n\n")
	return err
}

func (f frames) flush() error {
	defer func() { _ = f.control.SetWriteDeadline(time.Time{}) }()
	return f.control.Flush()
}
