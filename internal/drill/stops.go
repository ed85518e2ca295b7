package drill

import (
	"slices"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/model"
)

// stop is a moment at which a session went quiet, or began to wait for somebody.
type stop struct {
	// The events that lead up to it run from the position after the stop before, to at.
	from, at int
	state    model.State
	// wanted is set where the lesson's author or a trainer has picked it out.
	wanted bool
}

// stopFinder goes through one log.
type stopFinder struct {
	log     model.Log
	reducer model.Session
	// found is called while the reducer stands at the stop.
	found func(stop, *model.Session)
	// bookmarked holds the positions of the bookmarks that no stop has reached, in order.
	bookmarked []int
	from       int
	// standing is the state at the last stop, until something happens.
	standing model.State
	// unanswered is set where the log hides a stop's reason and never gives it.
	unanswered bool
}

// findStops reads a lesson once, however many stops it has.
func findStops(lesson Lesson, found func(stop, *model.Session)) *stopFinder {
	f := &stopFinder{log: lesson.Log, found: found}
	for _, b := range lesson.Bookmarks {
		if b.Label.Verdict == "" {
			f.bookmarked = append(f.bookmarked, b.Position)
		}
	}
	slices.Sort(f.bookmarked)
	for i := range lesson.Log.Len() {
		f.take(lesson.Log.Event(i), i)
	}
	f.checkWaitWithNoIdle(lesson.Log.Len() - 1)
	return f
}

func (f *stopFinder) take(e model.Event, position int) {
	if e.Type == model.UserConfirmation || e.Type == model.UserInterrupt {
		f.checkWaitWithNoIdle(position - 1)
	}
	f.reducer.Apply(e)
	switch {
	case e.Type == model.SessionIdle:
		asked := wordlog.IsAsked(e)
		if reason, _ := e.Stop(); reason == "" {
			f.unanswered = f.unanswered || asked
			return
		}
		f.offer(position, f.reducer.Standing().State, asked)
	case e.Type == model.SessionRunning, e.Type.Direction() == model.In && f.reducer.Standing().Status == model.StatusIdle:
		f.standing = ""
	}
}

// checkWaitWithNoIdle finds a call that waits while the status still says running.
func (f *stopFinder) checkWaitWithNoIdle(position int) {
	if now := f.reducer.Standing(); now.State == model.NeedsAction && now.Status == model.StatusRunning {
		f.offer(position, now.State, false)
	} else if now.Status == model.StatusRunning {
		f.standing = ""
	}
}

// offer passes on a stop, unless it only repeats the one before, or nobody could have seen it.
func (f *stopFinder) offer(position int, state model.State, asked bool) {
	if !slices.Contains(stopAnswers, state) || !asked && (state == f.standing || !couldBeSeen(f.log, position)) {
		return
	}
	reached, _ := slices.BinarySearch(f.bookmarked, position+1)
	f.found(stop{from: f.from, at: position, state: state, wanted: asked || reached > 0}, &f.reducer)
	f.bookmarked, f.from, f.standing = f.bookmarked[reached:], position+1, state
}
