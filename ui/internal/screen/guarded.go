package screen

import (
	"time"

	"blaiseboard/ui/internal/guard"
)

// Guarded does an answer, if the guard's wait is over and no other key comes in its burst window.
func (e Env) Guarded(g *guard.Guard, answer func() Action) Action {
	ticket, held := g.Hold(e.Wall())
	if !held {
		return nil
	}
	return After{Delay: guard.BurstWindow, Then: func() Action {
		if !g.Redeem(ticket) {
			return nil
		}
		return answer()
	}}
}

// ShowGuard is for a [Watcher] with a guard. It starts the wait, and returns when it ends, if that is still to come.
func (e Env) ShowGuard(g *guard.Guard) (again time.Time) {
	g.Shown(e.Wall())
	if g.Open(e.Wall()) {
		return time.Time{}
	}
	return g.OpensAt()
}
