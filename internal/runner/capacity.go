package runner

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// placesPerRun lets as many environments idle as there are turns.
const placesPerRun = 2

// room is what a session can hold of the runner. A slot is the right to an open turn. A place
// is the right to an environment that is not at rest, and so to an agent or to one hook.
type room struct{ slot, place bool }

// use says how readily a place can be given up.
type use int

const (
	inUse use = iota
	// settling has no turn, and is not idle either: it is pausing or ending, or has no place.
	settling
	idle
	idleWithCommands
)

// claim is one session's standing. The capacity's lock guards it.
type claim struct {
	// news is woken at a grant and at an eviction.
	news         chan struct{}
	wanted, held room
	use          use
	idleSince    time.Time
	// evicted is set from when it is asked to pause until its place is free, or in use again.
	evicted bool
}

// capacity gives slots and places out in the order of asking. With no place free, the longest idle gives way.
type capacity struct {
	mu            sync.Mutex
	slots, places pool
}

type pool struct {
	size             int
	holders, waiting []*claim
}

func newCapacity(maxRuns int) *capacity {
	return &capacity{slots: pool{size: maxRuns}, places: pool{size: placesPerRun * maxRuns}}
}

// update takes what a claim wants now, and returns what it holds.
func (c *capacity) update(cl *claim, wanted room, now use) (held room, evicted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if wanted == cl.wanted && now == cl.use {
		return cl.held, cl.evicted
	}
	if cl.use < idle && now >= idle {
		cl.idleSince = time.Now()
	}
	c.slots.change(cl, cl.wanted.slot, wanted.slot)
	c.places.change(cl, cl.wanted.place, wanted.place)
	cl.held = room{slot: cl.held.slot && wanted.slot, place: cl.held.place && wanted.place}
	cl.wanted, cl.use = wanted, now
	cl.evicted = cl.evicted && cl.held.place && now != inUse
	for _, granted := range c.slots.grant() {
		// One that gets to run after all is no longer idle.
		granted.held.slot, granted.evicted = true, false
	}
	for _, granted := range c.places.grant() {
		granted.held.place = true
	}
	c.evict()
	return cl.held, cl.evicted
}

func (p *pool) change(cl *claim, wanted, wants bool) {
	is := func(other *claim) bool { return other == cl }
	switch {
	case wants && !wanted:
		p.waiting = append(p.waiting, cl)
	case wanted && !wants:
		p.holders, p.waiting = slices.DeleteFunc(p.holders, is), slices.DeleteFunc(p.waiting, is)
	}
}

func (p *pool) grant() []*claim {
	granted := p.waiting[:min(p.size-len(p.holders), len(p.waiting))]
	p.holders, p.waiting = append(p.holders, granted...), p.waiting[len(granted):]
	for _, cl := range granted {
		wake(cl.news)
	}
	return granted
}

// evict asks one idle session to pause for each that waits for a place.
func (c *capacity) evict() {
	needed := len(c.places.waiting)
	if needed == 0 {
		return
	}
	var candidates []*claim
	for _, cl := range c.places.holders {
		if cl.evicted {
			needed--
		} else if cl.use >= idle && !cl.held.slot {
			candidates = append(candidates, cl)
		}
	}
	slices.SortFunc(candidates, func(a, b *claim) int { return cmp.Or(cmp.Compare(a.use, b.use), a.idleSince.Compare(b.idleSince)) })
	for _, cl := range candidates[:min(max(needed, 0), len(candidates))] {
		cl.evicted = true
		wake(cl.news)
	}
}
