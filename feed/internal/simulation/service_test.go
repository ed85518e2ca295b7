package simulation

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// worstLag is the most that the history or the list trails the truth.
const worstLag = 5 * time.Second

// service is the model of the source, with the network before it.
type service struct {
	*clock
	random   *rand.Rand
	habits   habits
	sessions []*session
	// trouble is the chance of a fault at each turn for one, and 0 once things have calmed down.
	trouble float64
	// faults and sightings count what was played, and what the checks have seen.
	faults, sightings map[string]int
	// frozen stops every story where it is.
	frozen bool
	stops  []func()

	historyLag, listLag time.Duration
	downUntil           time.Time
	requests            []time.Time
}

// habits are what one server does differently from another.
type habits struct {
	updates              updateHabit
	hidesProcessedCopies bool
	skew                 time.Duration
	pageSize             int
}

// updateHabit says when updated_at moves.
type updateHabit int

const (
	onEveryEvent updateHabit = iota
	onStatus
	never
)

func (v *service) between(least, most time.Duration) time.Duration {
	return least + time.Duration(v.random.Int64N(int64(most-least)/1000))*1000
}

// fault rolls for one, with a weight that says how common it is.
func (v *service) fault(name string, weight float64) bool {
	happens := v.trouble > 0 && v.random.Float64() < v.trouble*weight
	if happens {
		v.faults[name]++
	}
	return happens
}

// add makes a session that finished an hour ago.
func (v *service) add(mayAsk bool) *session {
	now := v.now
	v.now = now.Add(-time.Hour).Add(time.Duration(len(v.sessions)) * time.Millisecond)
	s := &session{service: v, id: fmt.Sprint("s", len(v.sessions)), mayAsk: mayAsk, status: "idle"}
	s.created, s.updated = s.serverTime(), s.serverTime()
	s.run()
	s.finish()
	v.now = now
	v.sessions = append(v.sessions, s)
	return s
}

// drift starts and ends the spells of trouble that are no one request's.
func (v *service) drift() {
	switch {
	case v.fault("the history lags", 1.5):
		v.historyLag = v.between(time.Second, worstLag)
	case v.fault("the list lags", 1):
		v.listLag = v.between(time.Second, worstLag)
	case v.fault("an outage", 0.05):
		v.downUntil = v.now.Add(v.between(time.Second, 40*time.Second))
	case v.random.IntN(8) == 0:
		v.historyLag, v.listLag = 0, 0
	}
	s := v.sessions[v.random.IntN(len(v.sessions))]
	switch {
	case v.fault("a new title", 0.5):
		s.title = stamp(v.now)
		s.touch(false)
	case s.stream == nil:
	case v.fault("a stream closes", 0.4):
		s.endStream(nil, false)
	case v.fault("a stream breaks", 0.3):
		s.endStream(errors.New("broken"), false)
	case v.fault("a stream keeps its heartbeats and loses every event", 0.3):
		s.stream.deafUntil = v.now.Add(v.between(time.Second, 5*time.Minute))
	case v.fault("a stream goes silent", 0.1):
		silent := s.stream
		s.stream = nil
		v.after(stall, func() { silent.ended(errors.New("stalled"), true) })
	}
}

// throttled is a 429.
type throttled struct{ retryAfter time.Duration }

func (throttled) Error() string { return "429" }

// request carries one request there and back. serve runs when it arrives, and returns what to do with the reply.
func (v *service) request(serve func() (reply func()), failed func(error)) {
	v.requests = append(v.requests, v.now)
	leg := func() time.Duration { return v.between(5*time.Millisecond, 80*time.Millisecond) }
	v.after(leg(), func() {
		switch {
		case v.now.Before(v.downUntil), v.fault("a request fails", 0.2):
			failed(errors.New("500"))
		case v.fault("a retry-after", 0.02):
			failed(throttled{v.between(time.Second, 30*time.Second)})
		case v.fault("a request hangs", 0.02):
			v.after(30*time.Second, func() { failed(errors.New("timed out")) })
		default:
			reply := serve()
			if v.fault("a reply is lost", 0.2) {
				reply = func() { failed(errors.New("cut")) }
			}
			if v.fault("a reply is slow", 0.2) {
				v.after(v.between(time.Second, 3*time.Second), reply)
			} else {
				v.after(leg(), reply)
			}
		}
	})
}

// page lists from a cursor, newest first. The next cursor is 0 after the last page.
func (v *service) page(cursor int, onlyRunning bool) (objects []snapshot, next int) {
	for next = cursor; next < len(v.sessions) && len(objects) < v.habits.pageSize; next++ {
		s := v.sessions[len(v.sessions)-1-next]
		switch {
		case onlyRunning && s.status != "running", v.fault("the list skips a session", 0.05):
		case v.fault("the list repeats a session", 0.05):
			objects = append(objects, s.objectAt(v.now.Add(-v.listLag)), s.objectAt(v.now.Add(-v.listLag)))
		default:
			objects = append(objects, s.objectAt(v.now.Add(-v.listLag)))
		}
	}
	return objects, next % len(v.sessions)
}

// stream is one open stream. It keeps its order, and may be late.
type stream struct {
	deliver           func(raw []byte)
	ended             func(err error, stalled bool)
	lastAt, deafUntil time.Time
}

func (s *session) send(raw []byte) (lost bool) {
	st := s.stream
	if st == nil {
		return true
	}
	if s.now.Before(st.deafUntil) || s.fault("a stream loses an event", 0.5) {
		return true
	}
	delay := time.Millisecond
	if s.fault("a stream lags", 0.5) {
		delay = s.between(time.Second, worstLag)
	}
	if s.now.Add(delay).After(st.lastAt) {
		st.lastAt = s.now.Add(delay)
	}
	s.at(st.lastAt, func() { st.deliver(raw) })
	if s.fault("a stream repeats an event", 0.5) {
		s.at(st.lastAt.Add(s.between(time.Millisecond, worstLag)), func() { st.deliver(raw) })
	}
	return false
}

func (s *session) endStream(err error, stalled bool) {
	st := s.stream
	s.stream = nil
	s.at(st.lastAt, func() { st.ended(err, stalled) })
}

// answer takes a verdict or a result, and reports whether the call was waiting for it.
func (s *session) answer(c *call, need, verdict string) bool {
	if c.need != need || s.frozen {
		return false
	}
	c.need = ""
	if need == "result" {
		s.emit("user.custom_tool_result", fmt.Sprintf(`,"custom_tool_use_id":%q`, c.id))
	} else {
		c.lost = s.emit("user.tool_confirmation", fmt.Sprintf(`,"tool_use_id":%q,"result":%q`, c.id, verdict))
	}
	if c.custom && verdict == "allow" {
		c.need, c.since = "result", s.now
	}
	s.resume()
	return true
}
