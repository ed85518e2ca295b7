package hostmock

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// backlog is how far a stream may fall behind before Store waits for it.
const backlog = 1 << 20

// Session is one of the host's sessions.
type Session struct {
	ID string

	now              func() time.Time
	mu               sync.Mutex
	title            string
	created, updated time.Time
	archived, frozen bool
	object           string
	// tools and environment are fields of the object, each with its comma.
	tools, environment string
	// The history shows only its first visible events for so many more reads.
	visible, laggingReads int
	history               [][]byte
	generated             int
	generate              func(i int) []byte
	reducer               model.Session
	streams               map[*stream]bool
	verdicts              map[string][]string
	threads               []thread
}

type stream struct {
	pending []byte
	wake    chan struct{}
	closed  bool
}

// Emit stores and streams an event for each line of wiretest's shorthand.
func (s *Session) Emit(lines ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emit(lines...)
}

func (s *Session) emit(lines ...string) (last []byte) {
	for _, line := range lines {
		last = wiretest.Raw(fmt.Sprintf("sevt_%s_%d", s.ID, len(s.history)+1), s.now(), line)
		s.store(last)
		s.send("event: message\ndata: ", last, "\n\n")
	}
	return last
}

func (s *Session) store(raw []byte) {
	if e, err := model.Decode(raw); err == nil {
		s.reducer.Apply(e)
		s.updated = e.At
	}
	s.history = append(s.history, raw)
}

// Store adds an event to the history, and streams nothing.
func (s *Session) Store(raw []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store(raw)
}

// Generate puts so many events before the stored ones. They are made when they are asked for, so they take no memory.
func (s *Session) Generate(count int, event func(i int) []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.generated, s.generate = count, event
}

// Send writes bytes to the open streams, and stores nothing. It waits for a stream that is far behind.
func (s *Session) Send(frames []byte) {
	for s.mu.Lock(); s.behind(); s.mu.Lock() {
		s.mu.Unlock()
		time.Sleep(time.Millisecond)
	}
	defer s.mu.Unlock()
	s.send("", frames, "")
}

func (s *Session) behind() bool {
	for st := range s.streams {
		if len(st.pending) > backlog {
			return true
		}
	}
	return false
}

func (s *Session) send(before string, data []byte, after string) {
	for st := range s.streams {
		st.pending = append(append(append(st.pending, before...), data...), after...)
		select {
		case st.wake <- struct{}{}:
		default:
		}
	}
}

// CloseStreams ends the open streams cleanly, once they have sent what they hold.
func (s *Session) CloseStreams() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for st := range s.streams {
		st.closed = true
	}
	s.send("", nil, "")
	clear(s.streams)
}

// Streams counts the open streams.
func (s *Session) Streams() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.streams)
}

// Summary is the truth about the session.
func (s *Session) Summary() model.Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reducer.Summary()
}

// History returns the stored events.
func (s *Session) History() [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.history)
}

// Lag keeps what comes next out of the history, for so many reads.
func (s *Session) Lag(reads int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visible, s.laggingReads = len(s.history), reads
}

func (s *Session) visibleHistory() (count int, event func(i int) []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, generated, generate := s.history, s.generated, s.generate
	if s.laggingReads > 0 {
		s.laggingReads--
		stored = stored[:s.visible]
	}
	return generated + len(stored), func(i int) []byte {
		if i < generated {
			return generate(i)
		}
		return stored[i-generated]
	}
}

// NeverAsks gives the session an agent whose every tool is always allowed.
func (s *Session) NeverAsks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tools = `"tools":[{"type":"agent_toolset_20260401"}],`
}

// SelfHost puts the session in the self-hosted environment.
func (s *Session) SelfHost() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.environment = `"environment_id":"env_1",`
}

func (s *Session) status() model.SessionStatus {
	return cmp.Or(s.reducer.Standing().Status, model.StatusIdle)
}

// Verdicts returns every verdict that arrived for a call, taken or not.
func (s *Session) Verdicts(call string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.verdicts[call])
}

// Freeze keeps the session object as it is now, whatever happens. With an object, it serves that one.
func (s *Session) Freeze(object string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.object, s.frozen = cmp.Or(object, s.describe()), true
}

// Archive archives the session. As reported of the hosted service, its history then comes back empty.
func (s *Session) Archive() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.archived, s.history = true, nil
}

func (s *Session) describe() string {
	if s.frozen {
		return s.object
	}
	sum, archived, cost, budget := s.reducer.Summary(), "null", "null", ""
	if s.archived {
		archived = fmt.Sprintf("%q", s.updated.Format(time.RFC3339Nano))
	}
	if sum.Cost.Known {
		cost = string(sum.Cost.Cents.Money())
	}
	if sum.Cap.Known {
		budget = `"budget":null,`
	}
	if sum.Cap.Known && sum.Cap.Set {
		budget = fmt.Sprintf(`"budget":{"type":"limit","max_list_cost":%s},`, sum.Cap.Cents.Money())
	}
	title, _ := model.Nullable[string]{Value: s.title}.MarshalJSON()
	return fmt.Sprintf(`{"id":%q,"type":"session","title":%s,%s"agent":{%s"id":"agent_1","name":"tester"},"status":%q,"archived_at":%s,%s"usage":{"list_cost":%s},"created_at":%q,"updated_at":%q}`,
		s.ID, title, s.environment, s.tools, s.status(), archived, budget, cost, s.created.Format(time.RFC3339Nano), s.updated.Format(time.RFC3339Nano))
}
