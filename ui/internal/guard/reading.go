package guard

import (
	"slices"
	"time"
)

// Dwell is how long text must stay in the view to count as seen. The terminal is
// painted only every 11 ms, so a view that is replaced sooner may never reach it.
const Dwell = 50 * time.Millisecond

// Reading keeps which bytes of a text have been on the screen. It goes by bytes
// and not by rows, so that it holds when a resize wraps the text anew.
type Reading struct {
	// The stretches of seen do not touch.
	seen []stretch
	// glimpses are the stretches that are on screen, but have not been there for long enough to count as seen.
	glimpses []glimpse
}

type stretch struct{ from, to int }

type glimpse struct {
	stretch
	// since is set one turn later: a stalled terminal holds up the loop, and that time must not count.
	since time.Time
}

// Show takes the bytes that the next view holds. It returns when it wants to be told again, or zero.
func (r *Reading) Show(now time.Time, from, to int) (again time.Time) {
	var kept []glimpse
	for _, g := range r.glimpses {
		if g.since.IsZero() {
			g.since = now
		}
		if now.Sub(g.since) >= Dwell {
			r.add(g.stretch)
			continue
		}
		g.from, g.to = max(g.from, from), min(g.to, to)
		if g.from < g.to {
			kept = append(kept, g)
		}
	}
	r.glimpses = kept
	view := stretch{from, to}
	switch {
	case r.Unseen(from, to) == 0:
		return time.Time{}
	case !slices.ContainsFunc(kept, func(g glimpse) bool { return g.stretch == view }):
		r.glimpses = append(r.glimpses, glimpse{stretch: view})
		return now.Add(time.Millisecond)
	}
	return kept[0].since.Add(Dwell)
}

func (r *Reading) add(s stretch) {
	var apart []stretch
	for _, other := range r.seen {
		if other.to < s.from || other.from > s.to {
			apart = append(apart, other)
		} else {
			s = stretch{min(s.from, other.from), max(s.to, other.to)}
		}
	}
	apart = append(apart, s)
	r.seen = apart
}

// Unseen counts the bytes of a range that have not been on the screen.
func (r *Reading) Unseen(from, to int) int {
	unseen := to - from
	for _, s := range r.seen {
		unseen -= max(0, min(s.to, to)-max(s.from, from))
	}
	return unseen
}
