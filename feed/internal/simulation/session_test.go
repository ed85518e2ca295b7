package simulation

import (
	"flag"
	"fmt"
	"slices"
	"time"
)

// session is one of the service's sessions. Only its story changes its truth.
type session struct {
	*service
	id      string
	created time.Time
	// mayAsk is unset for an agent whose every tool is always allowed.
	mayAsk bool

	truth string
	// finishedUntil is when it last ceased to be finished.
	finishedUntil time.Time
	calls         []*call

	events  []*event
	objects []snapshot
	stream  *stream

	title, status string
	updated       time.Time
	// turnedAt is the time of the last event that moved updated_at.
	turnedAt            time.Time
	tokens, statusTurns int
	// resume goes on with the story, and sleep hands control back until then.
	resume func()
	sleep  func()
}

type event struct {
	raw []byte
	at  time.Time
	// replacedAt is when a queued input was processed, and moved in the history.
	replacedAt time.Time
}

// snapshot is the session object from one moment on.
type snapshot struct {
	at, turnedAt time.Time
	raw          []byte
}

type call struct {
	id string
	// need is verdict or result while it waits, and "" afterwards.
	need   string
	since  time.Time
	custom bool
	// lost is set where the stream dropped its event.
	lost bool
	// takenAt holds when the service took an answer, by need.
	takenAt map[string]time.Time
}

func stamp(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000000Z") }

var traced = flag.String("follow", "", "print all that happens to the session with this id; use it with -seed and -faults 1")

func (s *session) trace(format string, args ...any) {
	if s.id == *traced {
		fmt.Println(stamp(s.now), fmt.Sprintf(format, args...))
	}
}

func (s *session) become(truth string) {
	if s.truth == "finished" {
		s.finishedUntil = s.now
	}
	s.truth = truth
}

// serverTime is off from the board's clock, as any two clocks are.
func (s *session) serverTime() time.Time { return s.now.Add(s.habits.skew) }

func (s *session) nextID() string { return fmt.Sprintf("%s_e%d", s.id, len(s.events)) }

// emit stores an event and streams it. It reports whether the stream lost it.
func (s *session) emit(kind, fields string) (lost bool) {
	return s.emitAs(s.nextID(), kind, fields, true)
}

func (s *session) emitAs(id, kind, fields string, streamed bool) (lost bool) {
	raw := fmt.Appendf(nil, `{"id":%q,"type":%q,"processed_at":%q%s}`, id, kind, stamp(s.serverTime()), fields)
	s.trace("stored %s", raw)
	s.events = append(s.events, &event{raw: raw, at: s.now})
	if s.habits.updates == onEveryEvent {
		s.touch(true)
	}
	return streamed && s.send(raw)
}

// queueMessage accepts a message, and returns the means to take it up.
func (s *session) queueMessage() (takeUp func()) {
	const fields = `,"content":[{"type":"text","text":"go on"}]`
	id := s.nextID()
	queued := &event{raw: fmt.Appendf(nil, `{"id":%q,"type":"user.message","processed_at":null%s}`, id, fields), at: s.now}
	s.events = append(s.events, queued)
	s.send(queued.raw)
	return func() {
		queued.replacedAt = s.now
		s.emitAs(id, "user.message", fields, !s.habits.hidesProcessedCopies)
	}
}

func (s *session) setStatus(status, fields string) {
	s.status = status
	s.statusTurns++
	s.emit("session.status_"+status, fields)
	s.touch(true)
}

func (s *session) idle(reason, fields string) {
	s.tokens += 10
	s.emit("session.usage", fmt.Sprintf(`,"usage":{"output_tokens":%d}`, s.tokens))
	s.setStatus("idle", fmt.Sprintf(`,"stop_reason":{"type":%q%s}`, reason, fields))
}

// touch publishes the session object anew.
func (s *session) touch(byEvent bool) {
	if s.habits.updates != never {
		s.updated = s.serverTime()
	}
	if byEvent && s.habits.updates != never {
		s.turnedAt = s.serverTime()
	}
	tools := `[{"type":"agent_toolset_20260401"}]`
	if s.mayAsk {
		tools = `[{"type":"custom","name":"lookup"}]`
	}
	s.objects = append(s.objects, snapshot{s.now, s.turnedAt, fmt.Appendf(nil,
		`{"id":%q,"title":%q,"status":%q,"created_at":%q,"updated_at":%q,"usage":{"output_tokens":%d},"stats":{"active_seconds":%d},"agent":{"id":"a","tools":%s}}`,
		s.id, s.title, s.status, stamp(s.created), stamp(s.updated), s.tokens, s.statusTurns, tools)})
}

// objectAt returns the object as it was then.
func (s *session) objectAt(at time.Time) snapshot {
	i := len(s.objects) - 1
	for i > 0 && s.objects[i].at.After(at) {
		i--
	}
	return s.objects[i]
}

// historyAt returns the history as it was then: the processed events, and then the queued inputs.
func (s *session) historyAt(at time.Time) [][]byte {
	history := make([][]byte, 0, len(s.events))
	for _, e := range s.events {
		if !e.at.After(at) && (e.replacedAt.IsZero() || e.replacedAt.After(at)) {
			history = append(history, e.raw)
		}
	}
	return history
}

// onlyQueuedMessage reports whether nothing has happened since the session finished, but that a message was queued.
func (s *session) onlyQueuedMessage() bool {
	return s.truth == "queued" && s.events[len(s.events)-1].at.Equal(s.finishedUntil)
}

func (s *session) findCall(id string) *call {
	if i := slices.IndexFunc(s.calls, func(c *call) bool { return c.id == id }); i >= 0 {
		return s.calls[i]
	}
	return nil
}
