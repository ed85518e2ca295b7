package runner

import (
	"fmt"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/store"
)

// checkIdle applies the idle policy. A session that waits on a call, or has a command in the background, is left alone.
func (w *worker) checkIdle() {
	config := &w.runner.config
	expired := func(s *store.Session) bool {
		held := s.Environment.Ready() || config.IdlePolicy == IdleEnd && s.Environment.Resting() && !s.Environment.Gone()
		return held && config.IdlePolicy != IdleKeep && !s.TurnOpen && !wantsTurn(s) && s.End == "" && len(s.Background) == 0 &&
			config.Clock(s.ID).Sub(s.LastEvent) >= config.Idle
	}
	if !expired(&w.record) {
		return
	}
	w.queueEdit(func(e *edit) {
		switch {
		case !expired(e.Session):
		case config.IdlePolicy == IdleEnd:
			e.End = lifecycle.Idle
			e.add(wire.Notice(fmt.Sprintf("The session was idle for %v, and the runner's idle policy ends it.", config.Idle)))
		default:
			e.Pause = true
		}
	})
}
