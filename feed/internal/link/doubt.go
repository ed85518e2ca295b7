package link

import (
	"time"

	"blaiseboard/model"
)

const (
	// An object that was last updated this long ago is older than any lag, even by a clock that is somewhat off.
	surelyOld = time.Minute
	// Further moves prolong a doubt only until so many reads in a row have brought nothing.
	mostEmptyReads = 12
	// After a doubt that came to nothing, a running session is left alone for this many times the lag.
	calmSpell = 5
)

// doubt lasts while the object has moved and the events do not account for it, or while
// a finish is unproved. It has a bound, since a new title moves the object too.
type doubt struct {
	active bool
	// ofObject is set while the object is a cause.
	ofObject bool
	// It ends with a read that begins at deadline or later.
	began, deadline, nextRead time.Time
	// emptyReads counts the reads since the events reached this count.
	emptyReads, events int
	calmUntil          time.Time
	// finish is the time of the last finish that was doubted, so that each is doubted once.
	finish time.Time
}

// reviewDoubt starts a doubt at a finish that only the stream has shown, and ends one that has been answered.
func (l *Link) reviewDoubt(now time.Time) {
	d := &l.doubt
	unproved := l.finishIsUnproved()
	if unproved && !d.finish.Equal(l.known.StatusAt) {
		d.active = false
		l.startDoubt(now)
		d.finish, d.nextRead = l.known.StatusAt, now
	}
	d.ofObject = d.ofObject && !l.accounted()
	d.active = d.active && (d.ofObject || unproved)
}

// finishIsUnproved reports whether the history has yet to reach the stop that makes the row finished.
// Until it has, an interrupt or a failed goal may be among the events that the stream did not bring.
func (l *Link) finishIsUnproved() bool {
	return l.known.State == model.Finished && l.lag() > 0 && l.known.StatusAt.After(l.read.reachedStop)
}

func (l *Link) startDoubt(now time.Time) {
	d, lag := &l.doubt, l.lag()
	if !d.active {
		d.active, d.began, d.nextRead = true, now, now
		d.events, d.emptyReads = l.known.Events, 0
		if l.live() {
			// Most likely the list has only overtaken the stream.
			d.nextRead = now.Add(l.timing.Patience / 12)
		}
	}
	if d.emptyReads < mostEmptyReads {
		d.deadline = now.Add(lag)
	} else {
		l.verifyAfterLag(now)
	}
}

// tooOldToLag reports whether the object, as first seen, last moved so long ago that one read must hold everything.
func (l *Link) tooOldToLag() bool {
	listing := &l.listing
	keepsTime := listing.first && listing.timed && l.known.StatusAt.Sub(listing.updated) < stampDelay
	return keepsTime && l.doubt.began.Sub(listing.updatedHere()) > surelyOld && l.statusAgrees() && !l.finishIsUnproved()
}

// readInDoubt takes in a good read that began at the given time, and did not end the doubt by itself.
func (l *Link) readInDoubt(began, now time.Time) {
	d, listing := &l.doubt, &l.listing
	d.emptyReads++
	if l.known.Events > d.events {
		d.events, d.emptyReads = l.known.Events, 0
	}
	if l.tooOldToLag() || !began.Before(d.deadline) {
		d.active, d.ofObject, d.calmUntil = false, false, now.Add(calmSpell*l.lag())
		listing.disputed, l.read.reachedStop = l.known.Events, l.known.StatusAt
		return
	}
	// The reads come at about 0, 1, 3 and 6 sixths of the lag.
	d.nextRead = earlierOf(began.Add(min(began.Sub(d.began)+l.lag()/6, l.lag()/2)), d.deadline)
}
