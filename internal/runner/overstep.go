package runner

import (
	"context"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// NoteOverstep logs that an agent tried something with a session that only an operator may do.
func (r *Runner) NoteOverstep(ctx context.Context, id, text string) error {
	r.config.Log.Warn("refused a request from an agent's process", "session", id)
	_, err := r.request(ctx, id, func(e *edit) error {
		if e.End != "" {
			return errNoChange
		}
		e.add(wire.Event{Type: model.RunnerRefusal, Content: wire.Text(text)})
		return nil
	})
	return err
}
