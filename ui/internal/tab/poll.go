package tab

import (
	"time"

	"blaiseboard/model"
)

// pollEvery is the most often that a tab asks its source for a list.
const pollEvery = 10 * time.Second

// Poll says when a tab should ask its source again: while the session changes, and once more after that, as a list can lag.
type Poll struct {
	busy  bool
	asked time.Time
	row   *model.Row
	// settled is set once a row has been asked about twice.
	settled bool
}

// Begin reports whether to ask now. If so, call [Poll.End] with the outcome.
func (p *Poll) Begin(s *Subject) bool {
	same := p.row != nil && p.row.Events == s.Row.Events && !s.Row.State.Busy()
	if p.busy || same && p.settled || s.Env.Wall().Sub(p.asked) < pollEvery {
		return false
	}
	p.busy, p.asked, p.row, p.settled = true, s.Env.Wall(), s.Row, same
	return true
}

// End takes the outcome. A failure is tried again.
func (p *Poll) End(err error) { p.busy, p.settled = false, p.settled && err == nil }
