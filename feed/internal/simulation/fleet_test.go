package simulation

import (
	"testing"
	"time"

	"blaiseboard/model"
)

// largeFleet has 50 sessions that run, and 100 that can ask, of which the oldest waits. It starts cold, at 600 requests a minute.
func largeFleet(t *testing.T, size int) (w *world, running []*session, oldest *session) {
	w = newWorld(t, 1)
	w.habits = habits{updates: onStatus, pageSize: 100}
	for i := range size {
		s := w.addSession(i%(size/100) == 0)
		if i%(size/50) == 7 {
			s.run()
			running = append(running, s)
		}
	}
	oldest = w.sessions[0]
	start := w.now
	w.now = oldest.created
	oldest.askAndStop()
	w.now = start
	w.board, w.unchecked = newBoard(w, 600), true
	w.every(time.Second, w.board.checkOverdue)
	t.Cleanup(w.end)
	return w, running, oldest
}

func (s *session) askAndStop() {
	s.run()
	c := s.ask("agent.tool_use", "")
	s.idle("requires_action", `,"event_ids":["`+c.id+`"]`)
}

func (w *world) showsTruth(s *session) bool {
	r := w.board.rows[s.id]
	return r != nil && r.Row().Link.Current() && string(r.Row().State) == s.truth
}

// within fails the test unless each of the sessions shows its truth by then.
func (w *world) within(limit time.Duration, what string, sessions ...*session) {
	w.after(limit, func() {
		for _, s := range sessions {
			if !w.showsTruth(s) {
				w.fail("%s: %s is not right after %s", what, s.id, limit)
			}
		}
		w.sightings[what]++
	})
}

func TestTenThousandSessionsFromAColdStart(t *testing.T) {
	t.Parallel()
	w, running, oldest := largeFleet(t, 10_000)
	w.within(20*time.Second, "running", running...)
	w.within(time.Minute, "the oldest call", oldest)
	asked := 0
	w.every(2300*time.Millisecond, func() {
		if s := w.sessions[w.random.IntN(len(w.sessions))]; s.truth == "finished" && asked < 40 {
			asked++
			s.askAndStop()
			w.within(30*time.Second, "a new call", s)
		}
	})
	w.run(3 * time.Minute)
	if w.sightings["a new call"] != 40 || w.showsTruth(w.sessions[1]) {
		w.fail("the calls were to come while first reads were still queued: %v", w.sightings)
	}
	w.checkRate(w.startedAt)
	if age := w.now.Sub(w.board.lister.QuietAsOf()); age < 20*time.Second || age > 30*time.Second {
		w.fail("the board says that it knows of quiet rows as of %s ago", age)
	}
}

func TestAtFiftyThousandNothingStarves(t *testing.T) {
	t.Parallel()
	w, running, oldest := largeFleet(t, 50_000)
	w.within(20*time.Second, "running", running...)
	w.within(2*time.Minute, "the oldest call", oldest)
	// Changes come faster than the budget can follow, and the least urgent reads must go on all the same.
	w.after(2*time.Minute, func() {
		for _, s := range w.sessions[1000:3000] {
			s.run()
			s.finish()
		}
	})
	firstReads := func() (count int) {
		for _, s := range w.sessions[40_000:] {
			if w.board.rows[s.id].State() == model.Finished {
				count++
			}
		}
		return count
	}
	w.run(4 * time.Minute)
	before := firstReads()
	w.run(time.Minute)
	if firstReads() == before || w.showsTruth(w.sessions[1001]) {
		w.fail("first reads went from %d to %d while changed sessions waited", before, firstReads())
	}
	w.checkRate(w.startedAt)
}

func TestALostCallShowsWithinTheBound(t *testing.T) {
	t.Parallel()
	const busy = 60
	w := newWorld(t, 1)
	w.habits = habits{updates: onStatus, pageSize: 100}
	for range busy {
		w.addSession(true).run()
	}
	w.board, w.unchecked = newBoard(w, 600), true
	t.Cleanup(w.end)
	w.run(2 * time.Minute)
	w.historyLag = worstLag
	for _, s := range w.sessions {
		s.stream.deafUntil = w.now.Add(time.Hour)
		w.after(w.between(0, time.Minute), func() {
			s.ask("agent.tool_use", "")
			w.within(callBound, "a lost call", s)
		})
	}
	w.run(2 * time.Minute)
	if w.sightings["a lost call"] != busy || w.sessions[0].truth != "needs_action" || !w.sessions[0].calls[0].lost {
		w.fail("the calls were to be lost, and to wait: %v", w.sightings)
	}
	w.checkRate(w.startedAt)
}
