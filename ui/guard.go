package ui

import "time"

const (
	// guardWait is how long a prompt must be left alone before it takes a verdict.
	guardWait = 500 * time.Millisecond
	// burstWindow is how long a verdict waits to see that no more characters came with it.
	burstWindow = 15 * time.Millisecond
)

// guard keeps a held, doubled or pasted key from answering a call that nobody saw.
type guard struct {
	console *console
	// opensAt is zero until the prompt has been drawn.
	opensAt time.Time
	// pending numbers the verdict that is waiting out the burst window, or is 0.
	pending, verdicts int
}

// shown starts the wait, the first time.
func (g *guard) shown() {
	if g.opensAt.IsZero() {
		g.opensAt = time.Now().Add(guardWait)
	}
}

func (g *guard) open() bool { return !g.opensAt.IsZero() && !time.Now().Before(g.opensAt) }

// restart begins the wait again, and drops a verdict that is not yet sent.
func (g *guard) restart() {
	if g.pending = 0; !g.opensAt.IsZero() {
		g.opensAt = time.Now().Add(guardWait)
	}
	g.redrawWhenOpen()
}

func (g *guard) redrawWhenOpen() { g.console.after(guardWait+20*time.Millisecond, func() {}) }

// interrupt is for any key. It reports whether that key came in one burst with a verdict.
func (g *guard) interrupt() bool {
	burst := g.pending != 0
	if burst {
		g.restart()
	}
	return burst
}

// pass does a verdict, if the wait is over and the key came alone.
func (g *guard) pass(verdict func()) {
	if !g.open() {
		g.restart()
		return
	}
	g.verdicts++
	number := g.verdicts
	g.pending = number
	g.console.after(burstWindow, func() {
		if g.pending == number {
			g.pending = 0
			verdict()
		}
	})
}
