package link

import (
	"time"

	"blaiseboard/feed/internal/schedule"
	"blaiseboard/model"
)

// healthyAfter is how long a stream must last for its end to be routine.
const healthyAfter = 5 * time.Second

// briefStreams is how many streams in a row may close at once before the history is read without one.
const briefStreams = 2

type streamPhase uint8

const (
	streamNone streamPhase = iota
	streamQueued
	streamOpening
	streamOpen
	// streamClosing has been told to close, and has not ended yet.
	streamClosing
)

type stream struct {
	phase streamPhase
	// class is that of the queued request.
	class schedule.Class
	// merged is set once the history has been read since the stream opened.
	merged bool
	// brought is set once the stream has brought news.
	brought  bool
	openedAt time.Time
	// newsAt is when it last brought any, and speaking is set while that is recent.
	newsAt   time.Time
	speaking bool
	// statusSeenAt is when the events last changed their status.
	statusSeenAt time.Time
	// refused is set while the stream will not open, and the history is all that there is to go by.
	refused bool
	// doneWithout is set once the history has been read since then. The row is then watched as one that has no stream.
	doneWithout bool
	// askedAt is when the request for it went.
	askedAt  time.Time
	problem  string
	failures int
	retryAt  time.Time
}

func (l *Link) stepStream(in *Input, before model.Standing, now time.Time, actions *Actions) {
	s := &l.stream
	switch {
	case in.Kind == OpenBegins && s.phase == streamQueued:
		s.phase, s.brought, s.openedAt, s.askedAt = streamOpening, false, time.Time{}, now
		actions.Proceed = true
	case in.Kind == StreamOpened && s.phase == streamOpening:
		s.phase, s.openedAt, s.merged, s.refused, s.problem = streamOpen, now, false, false, ""
		l.read.outdated, s.doneWithout = true, false
		// The stream has no replay. What came just before it opened is in neither face until the history catches up.
		l.verifyAfterLag(now)
	case in.Kind == Event:
		l.event(in.Type, before, now)
	case in.Kind == StreamEnded:
		l.streamEnded(in, now)
	}
}

func (l *Link) event(kind model.Type, before model.Standing, now time.Time) {
	l.stream.brought, l.stream.newsAt = true, now
	if !l.stream.merged {
		l.behind = true // Other events may lie between the last read and this one.
	}
	if l.known.Status != before.Status {
		l.stream.statusSeenAt = now
	}
	idle := kind == model.SessionIdle
	switch {
	case kind == model.Unreadable:
		l.fallBehind() // The history may hold a good copy.
	case idle && l.known.QueuedMessages > 0:
		l.fallBehind() // Some servers never stream a message's processed copy.
	case l.known.UnseenCalls > before.UnseenCalls:
		l.fallBehind() // The stream has lost a call that this idle names.
	}
	stopped := idle || before.State.Busy() && !l.known.State.Busy()
	if stopped && !l.finishIsUnproved() {
		// An event that the stream lost would make this stop look like another kind.
		l.verifyAfterLag(now)
	}
}

func (l *Link) streamEnded(in *Input, now time.Time) {
	s := &l.stream
	opened := !s.openedAt.IsZero()
	if in.Stalled && l.live() && l.current() {
		l.rightAt = now.Add(-l.timing.Stall)
	}
	if s.phase != streamClosing {
		// One that keeps closing before the history can be read is as good as none.
		s.problem, s.refused = in.Problem, !opened || !s.merged && s.failures >= briefStreams
	}
	if s.phase != streamClosing && !s.doneWithout {
		l.fallBehind()
	}
	if s.brought || opened && now.Sub(s.openedAt) > healthyAfter {
		s.failures = 0
	}
	s.phase, s.retryAt = streamNone, now.Add(l.timing.Retry.Delay(s.failures, in.Chance))
	s.failures++
}

// slept gives up a stream that may have died while the machine slept, and the list's word too.
func (l *Link) slept(in *Input, actions *Actions) {
	l.rightAt = earlierOf(l.rightAt, in.At)
	l.listing.problem = in.Problem
	if l.stream.phase == streamOpen {
		l.stream.phase, l.stream.problem = streamClosing, "the stream did not survive a sleep"
		l.fallBehind()
		actions.Close = true
	}
}

// checkHeld stops waiting for a stream that neither opens nor fails. Otherwise it says when it will.
func (l *Link) checkHeld(now time.Time) (heldAt time.Time) {
	s := &l.stream
	if s.phase != streamOpening || s.refused {
		return time.Time{}
	}
	heldAt = s.askedAt.Add(l.timing.Patience / 2)
	if now.Before(heldAt) {
		return heldAt
	}
	s.refused = true
	l.fallBehind()
	return time.Time{}
}

// checkSpeaking says when a stream on which the row now depends will have been silent too long.
func (l *Link) checkSpeaking(now time.Time) (silentAt time.Time) {
	silentAt = l.stream.newsAt.Add(2 * l.timing.Patience)
	l.stream.speaking = now.Before(silentAt)
	if l.stream.speaking && l.listing.problem != "" {
		return silentAt
	}
	return time.Time{}
}

func (l *Link) wantsStream() bool {
	return l.watching && l.listing.seen && !l.over() && (l.roomy || l.viewers > 0 || l.active())
}

// planStream opens a stream where one is wanted. readClass is that of the read which will follow it.
// One that is open stays so until its source closes it, since opening is what costs a request.
func (l *Link) planStream(readClass schedule.Class, now time.Time, actions *Actions) (wakeAt time.Time) {
	s := &l.stream
	switch {
	case l.wantsStream():
	case s.phase == streamQueued, s.phase == streamNone:
		actions.Close = s.phase == streamQueued
		s.phase, s.problem, s.refused, s.doneWithout = streamNone, "", false, false
		return time.Time{}
	case l.over() && s.phase != streamClosing:
		s.phase, actions.Close = streamClosing, true
		// The history may hold more than the stream brought before the end.
		l.fallBehind()
	}
	if s.phase > streamQueued {
		return time.Time{}
	}
	if now.Before(s.retryAt) {
		return s.retryAt
	}
	class := schedule.MoreUrgent(l.streamClass(), readClass)
	if s.phase == streamNone || class != s.class {
		s.phase, s.class, actions.Open = streamQueued, class, class
	}
	return time.Time{}
}

func (l *Link) streamClass() schedule.Class {
	switch {
	case l.viewers > 0:
		return schedule.Focused
	case l.busy():
		return schedule.OpenBusy
	}
	return schedule.OpenQuiet
}
