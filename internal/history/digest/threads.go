package digest

import (
	"cmp"
	"time"

	"blaiseboard/model"
)

// Threads holds a session's own thread, its sub-agents and its workflow runs.
type Threads struct {
	Main Thread
	// List is in the order in which they began.
	List []*Thread

	byID map[string]*Thread
	// own is the thread that the log belongs to, where that is a sub-agent's.
	own string
	// working holds the sub-agents that are in a turn.
	working map[string]*Thread
}

// Thread is a sub-agent, a workflow run, or the session's own thread.
type Thread struct {
	ID, Name string
	// Run is the workflow run that made a sub-agent, if any.
	Run   string
	IsRun bool
	State model.State
	// Spans are the times at which it worked. The last has no end while it still does.
	Spans []Span
	// Worked adds up the spans that have ended.
	Worked time.Duration
	Calls  int
	Tokens model.Tokens
	// Turns counts the times that it began to work. Its own log cannot have changed while this has not.
	Turns int

	interrupted bool
}

// Span is a stretch of time.
type Span struct{ From, To time.Time }

// Find returns the sub-agent or run with this id, or nil.
func (t *Threads) Find(id string) *Thread { return t.byID[id] }

// IsChild reports whether a thread is a sub-agent's.
func (t *Threads) IsChild(id string) bool { return id != "" && t.byID[id] != nil }

// NameOf names a thread in a few words.
func (t *Threads) NameOf(id string) string {
	if thread := t.byID[id]; thread != nil {
		return cmp.Or(thread.Name, "sub-agent")
	}
	return "sub-agent"
}

// Add takes in one event.
func (t *Threads) Add(e model.Event) {
	switch e.Type {
	case model.SessionRunning:
		t.Main.start(e.At)
	case model.SessionIdle, model.SessionTerminated:
		t.sessionStops(e)
	case model.RunCreated, model.RunRunning, model.RunIdle, model.RunEnded:
		t.addRunEvent(e)
	default:
		t.addThreadEvent(e)
	}
}

func (t *Threads) sessionStops(e model.Event) {
	t.Main.stopFor(e)
	if t.Main.State == model.NeedsAction {
		return
	}
	for id, child := range t.working {
		// After an error a thread may never say that it has stopped. Only a run's goes on for certain.
		if child.Run == "" || e.Type == model.SessionTerminated {
			child.stop(e.At, model.Unknown)
			delete(t.working, id)
		}
	}
}

func (t *Threads) addRunEvent(e model.Event) {
	id := e.Field("workflow_run_id")
	if id == "" {
		return
	}
	run := t.entry(id)
	run.IsRun, run.Name = true, cmp.Or(e.Field("name"), run.Name)
	switch result := e.Field("result.type"); {
	case e.Type == model.RunCreated || e.Type == model.RunRunning:
		run.start(e.At)
	case e.Type == model.RunIdle || result == "stopped":
		run.stop(e.At, model.Interrupted)
	case result == "error":
		run.stop(e.At, model.Failed)
	case result == "completed":
		run.stop(e.At, model.Finished)
	default:
		run.stop(e.At, model.Unknown)
	}
}

// threadOf returns the thread that an event is about. The session's own is the first to run that was not seen to be made.
func (t *Threads) threadOf(e model.Event) *Thread {
	isStatus := e.Type == model.ThreadRunning || e.Type == model.ThreadIdle || e.Type == model.UserInterrupt
	switch {
	case e.Thread == "" || e.Thread == t.Main.ID || e.Thread == t.own:
		return &t.Main
	case t.Main.ID == "" && isStatus && t.byID[e.Thread] == nil:
		t.Main.ID = e.Thread
		return &t.Main
	}
	return t.entry(e.Thread)
}

func (t *Threads) entry(id string) *Thread {
	if t.byID == nil {
		t.byID, t.working = map[string]*Thread{}, map[string]*Thread{}
	}
	if t.byID[id] == nil {
		t.byID[id] = &Thread{ID: id, State: model.New}
		t.List = append(t.List, t.byID[id])
	}
	return t.byID[id]
}

func (t *Threads) addThreadEvent(e model.Event) {
	thread := t.threadOf(e)
	switch e.Type {
	case model.ThreadCreated:
		thread.Name, thread.Run = e.Field("agent_name"), e.Field("workflow_run_id")
	case model.ThreadRunning, model.ThreadIdle, model.ThreadTerminated:
		if thread != &t.Main {
			t.takeStatus(thread, e)
		}
	case model.UserInterrupt:
		thread.interrupted = thread.State == model.Running || thread.State == model.NeedsAction
		for _, child := range t.working {
			child.interrupted = child.interrupted || e.Thread == ""
		}
	case model.AgentToolUse, model.AgentMCPUse, model.AgentCustomUse:
		thread.Calls++
	default:
	}
}

func (t *Threads) takeStatus(child *Thread, e model.Event) {
	child.Name = cmp.Or(child.Name, e.Field("agent_name"))
	if e.Type == model.ThreadRunning {
		child.start(e.At)
		t.working[child.ID] = child
		return
	}
	delete(t.working, child.ID)
	if e.Type == model.ThreadIdle || child.State != model.Finished && child.State != model.Failed {
		child.stopFor(e)
	}
}

func (t *Thread) start(at time.Time) {
	if t.State == model.Running {
		return
	}
	t.State, t.interrupted = model.Running, false
	t.Turns++
	if !at.IsZero() {
		t.Spans = append(t.Spans, Span{From: at})
	}
}

func (t *Thread) stopFor(status model.Event) {
	stop, _ := status.Stop()
	state := stateAfter(stop)
	switch {
	case status.Type == model.SessionTerminated || status.Type == model.ThreadTerminated:
		state = model.Terminated
	case state == model.Finished && t.interrupted:
		state = model.Interrupted
	}
	t.stop(status.At, state)
}

func (t *Thread) stop(at time.Time, state model.State) {
	t.State = state
	if last := len(t.Spans) - 1; last >= 0 && t.Spans[last].To.IsZero() {
		span := &t.Spans[last]
		span.To = span.From.Add(between(span.From, at))
		t.Worked += span.To.Sub(span.From)
	}
}

// WorkedBy is how long the thread has worked by a time.
func (t *Thread) WorkedBy(now time.Time) time.Duration {
	if last := len(t.Spans) - 1; last >= 0 && t.Spans[last].To.IsZero() {
		return t.Worked + between(t.Spans[last].From, now)
	}
	return t.Worked
}
