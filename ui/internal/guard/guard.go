// Package guard keeps a held, doubled, pasted or stray key from answering what nobody saw.
// It is pure: its caller tells it the time.
package guard

import "time"

const (
	// Wait is how long a question must be on screen, and left alone, before it takes an answer.
	Wait = 500 * time.Millisecond
	// Quiet is how long a key must be from any typing to stand alone. An answer is held that long, to see that no key follows.
	Quiet = 400 * time.Millisecond
)

// Ticket stands for one answer that is being held.
type Ticket int

// Guard protects one question. The zero value is closed, and not yet on screen.
type Guard struct {
	// opensAt is zero while the question is not on screen.
	opensAt time.Time
	// held is the answer that is being held, or 0.
	held, issued Ticket
}

// Shown starts the wait, unless it has started.
func (g *Guard) Shown(now time.Time) {
	if g.opensAt.IsZero() {
		g.opensAt = now.Add(Wait)
	}
}

// Hidden closes the guard, and drops a held answer. The wait starts again at the next [Guard.Shown].
func (g *Guard) Hidden() { g.opensAt, g.held = time.Time{}, 0 }

// Open reports whether the wait is over.
func (g *Guard) Open(now time.Time) bool { return !g.opensAt.IsZero() && !now.Before(g.opensAt) }

// OpensAt is when the wait ends. It is zero while the question is not on screen.
func (g *Guard) OpensAt() time.Time { return g.opensAt }

// NotBefore makes the wait last until a time, if it would end sooner.
func (g *Guard) NotBefore(at time.Time) {
	if !g.opensAt.IsZero() && g.opensAt.Before(at) {
		g.opensAt = at
	}
}

// Holding reports whether an answer is being held.
func (g *Guard) Holding() bool { return g.held != 0 }

// Restart begins the wait again, and drops a held answer. It is for a key that was ignored.
func (g *Guard) Restart(now time.Time) {
	g.held = 0
	if !g.opensAt.IsZero() {
		g.opensAt = now.Add(Wait)
	}
}

// CancelBurst is for every key. If an answer is being held, the two came in one
// burst: it drops the answer, and reports that the key is to be ignored too.
func (g *Guard) CancelBurst(now time.Time) bool {
	if g.held == 0 {
		return false
	}
	g.Restart(now)
	return true
}

// Hold takes an answer, if the wait is over. The caller redeems the ticket after [Quiet].
func (g *Guard) Hold(now time.Time) (Ticket, bool) {
	if !g.Open(now) {
		g.Restart(now)
		return 0, false
	}
	g.issued++
	g.held = g.issued
	return g.held, true
}

// Redeem reports whether a held answer came alone, and so counts.
func (g *Guard) Redeem(ticket Ticket) bool {
	if ticket == 0 || g.held != ticket {
		return false
	}
	g.held = 0
	return true
}
