package simulation

import (
	"time"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/schedule"
)

// walk is where one way through the list has got to.
type walk struct {
	cursor int
	began  time.Time
	// busy is set from when a page is queued until its reply.
	busy bool
}

// planWalks queues each page that is due.
func (b *board) planWalks() {
	for which := range schedule.Walks {
		due, class := b.lister.Due(which)
		switch {
		case class == schedule.None || b.walks[which].busy:
		case due.After(b.now):
			b.later(due, func() { b.startIfDue(which) })
		default:
			b.startIfDue(which)
		}
	}
}

func (b *board) startIfDue(which schedule.Walk) {
	due, class := b.lister.Due(which)
	if w := &b.walks[which]; !w.busy && !due.After(b.now) {
		w.busy = true
		b.enqueue(class, func() { b.readPage(which) })
	}
}

func (b *board) readPage(which schedule.Walk) {
	w, asked := &b.walks[which], b.now
	if w.cursor == 0 {
		w.began = asked
	}
	b.send(func() func() {
		objects, next := b.page(w.cursor, which == schedule.Running)
		return func() {
			for _, object := range objects {
				b.observe(object, asked)
			}
			w.cursor, w.busy = next, false
			b.pageRead(which, asked, next == 0)
		}
	}, func(err error) {
		w.busy = false
		b.lister.PageFailed(which, b.now, false, b.random.Uint64())
		if which == schedule.Sweep && b.lister.Failures(which) > 2 {
			b.listFails(err.Error())
		}
		b.planWalks()
	})
}

func (b *board) pageRead(which schedule.Walk, asked time.Time, last bool) {
	if last && which != schedule.Running {
		b.endRound(which)
	}
	b.lister.PageRead(which, asked, b.now, last)
	if which == schedule.Sweep && b.listDown {
		b.listDown = false
		b.tellAll(link.Input{Kind: link.Recovered})
	}
	b.planWalks()
}

func (b *board) endRound(which schedule.Walk) {
	for _, r := range b.ordered {
		if r.Listing(b.walks[which].began, which == schedule.Everything).Unlisted {
			b.step(r, link.Input{Kind: link.Unlisted})
		}
	}
	if roomy := b.config.HasRoom(len(b.ordered), 0) && !b.crowded; roomy != b.roomy {
		b.roomy = roomy
		b.tellAll(link.Input{Kind: link.Room, On: roomy})
	}
}

func (b *board) listFails(problem string) {
	if !b.listDown {
		b.listDown = true
		b.tellAll(link.Input{Kind: link.ListDown, Problem: problem})
	}
}

func (b *board) checkOverdue() {
	if b.lister.Overdue(b.now) {
		b.listFails("overdue")
	}
}
