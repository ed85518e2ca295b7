package model

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// threadBook holds what the session's own log says of its threads.
type threadBook struct {
	// primary is the thread that the session's stream belongs to: the first to
	// run that is not known to be a child. Even a single agent has one.
	primary string
	// children holds the sub-agents' threads that have not ended.
	children map[string]child
	// running holds the threads that started since the session's last idle, and still run.
	running map[string]time.Time
	// ever counts the children, with those that have ended.
	ever int
}

type child struct {
	agent string
	// run is the workflow run that made the thread, if any.
	run string
}

func (b *threadBook) clone() threadBook {
	return threadBook{primary: b.primary, children: maps.Clone(b.children), running: maps.Clone(b.running), ever: b.ever}
}

// addChild notes that a thread is a sub-agent's, and keeps what is already known of it.
func (b *threadBook) addChild(thread string, facts child) {
	if thread == "" || thread == b.primary {
		return
	}
	if b.children == nil {
		b.children = map[string]child{}
	}
	known, isKnown := b.children[thread]
	if !isKnown {
		b.ever++
	}
	b.children[thread] = child{agent: cmp.Or(facts.agent, known.agent), run: cmp.Or(facts.run, known.run)}
}

// isPrimary is true too for a thread that may be the primary, since an
// interrupt that is wrongly taken for a child's would let the session show as finished.
func (b *threadBook) isPrimary(thread string) bool {
	if thread == "" || thread == b.primary {
		return true
	}
	_, isChild := b.children[thread]
	return b.primary == "" && !isChild
}

// title names a child thread in a sentence.
func (b *threadBook) title(thread string) string {
	if agent := b.children[thread].agent; agent != "" {
		return "sub-agent " + agent
	}
	return "a sub-agent"
}

func agentName(e Event) string { return clip(e.Field("agent_name"), nameLimit) }

func (s *Session) threadCreated(e Event) {
	s.threads.addChild(e.Thread, child{agent: agentName(e), run: e.Field("workflow_run_id")})
}

func (s *Session) threadRuns(e Event) {
	threads := &s.threads
	if threads.isPrimary(e.Thread) {
		threads.primary = e.Thread
	} else {
		threads.addChild(e.Thread, child{agent: agentName(e)})
	}
	if threads.running == nil {
		threads.running = map[string]time.Time{}
	}
	threads.running[e.Thread] = e.At
}

func (s *Session) threadIdles(e Event) {
	delete(s.threads.running, e.Thread)
	reason, named := e.Stop()
	if reason != StopRequiresAction {
		named = nil
	}
	s.calls.name(named, e.Thread, e.At, &s.keys)
	// The result of a child's call is only in the child's own log. Its idle shows that the call is over.
	s.calls.forgetUnfinished(e.Thread, func(call *Event) bool { return call.Thread == e.Thread && !slices.Contains(named, call.ID) })
	if s.threads.isPrimary(e.Thread) {
		return
	}
	s.threads.addChild(e.Thread, child{agent: agentName(e)})
	switch reason {
	case StopRetriesExhausted:
		s.setbacks.add(s.threads.title(e.Thread) + " failed")
	case StopRefusal:
		s.setbacks.add(s.threads.title(e.Thread) + " refused its task")
	default:
	}
}

func (s *Session) threadEnds(e Event) {
	s.calls.void(&s.keys, e.Thread, func(call *waitingCall) bool { return call.thread() == e.Thread })
	s.calls.forgetUnfinished(e.Thread, func(call *Event) bool { return call.Thread == e.Thread })
	delete(s.threads.running, e.Thread)
	delete(s.threads.children, e.Thread)
}
