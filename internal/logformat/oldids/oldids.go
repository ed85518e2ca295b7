// Package oldids is the migration for bookmarks on other agents' logs. The first release named their events
// log_1, log_2 and so on, across a session's files. This counts as it did, to find the record behind such a name.
// It reads nothing else, and must never follow a change of the readers.
package oldids

import (
	"slices"
	"strconv"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// Record is one of a log's, or a broken line where it has no value.
type Record struct {
	agentlog.Value
	Place agentlog.Place
}

// Event is what an old id stood for. Own is the id that its record has in the log, if any.
type Event struct {
	Place agentlog.Place
	Type  model.Type
	Own   string
}

// Find returns the event of each old id. The records of sub-agents stand among the others in order of time.
func Find(records []Record, isCodex, isStream bool) map[string]Event {
	c := &counter{events: map[string]Event{}, threads: map[[2]string]*thread{}}
	read := newClaude(c, isStream).read
	if isCodex {
		read = (&codex{c, map[string]*rollout{}}).read
	}
	for _, record := range records {
		c.record, c.used = record, false
		if record.Exists() {
			read(record.Value, record.Place.File)
		}
		switch {
		case c.used:
		case c.current != nil && !record.Exists():
			c.count(model.Unreadable)
		case c.current != nil:
			c.count(model.LogRecord)
		case record.Exists():
			c.early = append(c.early, record)
		}
	}
	for _, t := range c.threads {
		t.flush()
	}
	return c.events
}

type counter struct {
	events  map[string]Event
	record  Record
	used    bool
	early   []Record
	threads map[[2]string]*thread
	current *thread
}

func (c *counter) count(kind model.Type) {
	c.events["log_"+strconv.Itoa(len(c.events)+1)] = Event{c.record.Place, kind, c.record.Get("uuid").Str()}
}

// carry is for an event that held its record, which was then no bookkeeping. Only one with no id was counted.
func (c *counter) carry(kind model.Type, id string) {
	c.used = true
	if id == "" {
		c.count(kind)
	}
}

func (c *counter) session(id string) *thread {
	switch key := [2]string{id}; {
	case id == "" && c.current == nil:
		return nil
	case id == "":
		c.current = c.current.primary
	case c.threads[key] != nil:
		c.current = c.threads[key]
	default:
		c.current = &thread{counter: c, name: id}
		c.current.primary, c.threads[key] = c.current, c.current
		c.count(model.Imported)
		record := c.record
		for _, c.record = range c.early {
			c.count(model.LogRecord)
		}
		c.record, c.early = record, nil
	}
	return c.current
}

type phase int

const (
	notBegun phase = iota
	working
	retrying
	ended
	failed
	interrupted
)

type thread struct {
	*counter
	name               string
	primary            *thread
	phase              phase
	background, titled bool
	children           []*thread
	reply              string
	// latest and written are its tokens, and total the session's.
	latest, written, total model.Tokens
}

func (t *thread) inTurn() bool { return t.phase == working || t.phase == retrying }

func (t *thread) either(own, subAgents model.Type) model.Type {
	if t.primary == t {
		return own
	}
	return subAgents
}

func (t *thread) hasChild(id string) bool { return t.threads[[2]string{t.primary.name, id}] != nil }

func (t *thread) child(id string) *thread {
	key := [2]string{t.primary.name, id}
	if t.threads[key] == nil {
		t.threads[key] = &thread{counter: t.counter, primary: t.primary}
		t.count(model.ThreadCreated)
	}
	t.current = t.threads[key]
	return t.current
}

func (t *thread) start() {
	if t.phase == working || t.primary != t && !t.primary.inTurn() && !t.background {
		return
	}
	if t.primary != t && !t.inTurn() {
		t.primary.children = append(t.primary.children, t)
	}
	t.count(t.either(model.SessionRunning, model.ThreadRunning))
	t.phase = working
}

// act is an event that implies that the thread is at work.
func (t *thread) act(kind model.Type, id string) {
	t.start()
	t.carry(kind, id)
}

func (t *thread) request(id string, hasText bool) {
	t.act(t.either(model.UserMessage, model.ThreadMessageSent), id)
	t.title(hasText && !t.titled)
}

func (t *thread) say(id string) { t.act(t.either(model.AgentMessage, model.ThreadMessageReceived), id) }

func (t *thread) title(given bool) {
	if given && t.primary == t {
		t.titled = true
		t.carry(model.SessionUpdated, "")
	}
}

// upset is an error or an interrupt, which leads to a phase.
func (t *thread) upset(kind model.Type, next phase) {
	if !t.inTurn() {
		t.start()
	}
	t.carry(kind, "")
	switch {
	case next != retrying:
		t.stop(next)
	case t.phase == working:
		t.phase = retrying
		t.count(t.either(model.SessionRescheduled, model.ThreadRescheduled))
	}
}

func (t *thread) stop(next phase) {
	if !t.inTurn() {
		return
	}
	t.phase = next
	t.flush()
	t.carry(t.either(model.SessionIdle, model.ThreadIdle), "")
	t.primary.children = slices.DeleteFunc(t.primary.children, func(other *thread) bool { return other == t })
	children := t.children
	t.children = nil
	for _, child := range children {
		child.phase = ended
		if child.background && next == ended {
			child.start()
		}
	}
}

func (t *thread) flush() {
	t.spend(agentlog.Above(t.latest, t.written))
	t.written = t.latest
}

func (t *thread) spend(tokens model.Tokens) {
	if tokens != (model.Tokens{}) {
		t.primary.total.Add(tokens)
		t.count(model.ModelRequestEnd)
	}
}

func tokensIn(usage agentlog.Value, input, output, read, written string) model.Tokens {
	return model.Tokens{
		Input: usage.Get(input).Count(), Output: usage.Get(output).Count(), CacheRead: usage.Get(read).Count(), CacheWrite: usage.Get(written).Count(),
	}
}
