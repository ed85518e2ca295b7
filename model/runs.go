package model

import "cmp"

// nameLimit bounds the name of a run or an agent.
const nameLimit = 80

// workflowRun is background work that the agent started. It goes on after the
// agent's turn, so the session's end_turn does not mean that the work is done.
type workflowRun struct {
	id, name string
	state    runState
}

type runState int

const (
	working runState = iota
	paused
)

func (r workflowRun) title() string {
	if r.name == "" {
		return "a workflow run"
	}
	return "workflow run “" + r.name + "”"
}

// runBook holds the runs that have not ended. There are few: the platform limits them.
type runBook struct {
	open ordered[workflowRun]
	// inState counts the open runs in each state.
	inState [2]int
	// unreported is set from a run's end until the agent next ends a turn.
	unreported bool
}

// first returns the oldest open run in a state.
func (b *runBook) first(state runState) (workflowRun, bool) {
	for run := range b.open.all() {
		if run.state == state {
			return *run, true
		}
	}
	return workflowRun{}, false
}

func (b *runBook) has(state runState) bool { return b.inState[state] > 0 }

// uncount takes a run out of the counts, before it is changed or removed.
func (b *runBook) uncount(id string) {
	if run := b.open.find(id); run != nil {
		b.inState[run.state]--
	}
}

func (b *runBook) isOpen(id string) bool { return b.open.find(id) != nil }

func (s *Session) reduceRun(e Event) {
	run := workflowRun{id: e.Field("workflow_run_id")}
	if known := s.runs.open.find(run.id); known != nil {
		run = *known
	}
	switch {
	case e.Type == RunError:
		s.setbacks.add(runFailure(run, e.Field("error.message")))
	case run.id == "":
	case e.Type == RunEnded:
		s.runEnds(run, e)
	default:
		run.name = cmp.Or(clip(e.Field("name"), nameLimit), run.name)
		run.state = working
		if e.Type == RunIdle {
			run.state = paused
		}
		s.runs.uncount(run.id)
		s.runs.inState[run.state]++
		s.runs.open.put(run.id, run)
		s.nudgedAt = e.At
	}
}

func (s *Session) runEnds(run workflowRun, e Event) {
	s.runs.uncount(run.id)
	s.runs.open.remove(run.id)
	s.runs.unreported = true
	s.nudgedAt = e.At
	ofRun := func(thread string) bool { return s.threads.children[thread].run == run.id }
	s.calls.void(&s.keys, "", func(call *waitingCall) bool { return ofRun(call.thread()) })
	s.calls.forgetUnfinished("", func(call *Event) bool { return ofRun(call.Thread) })
	switch e.Field("result.type") {
	case "error":
		s.setbacks.add(runFailure(run, e.Field("result.error.message")))
	case "stopped":
		s.setbacks.add(run.title() + " was stopped before its end")
	}
}

func runFailure(run workflowRun, message string) string {
	if message == "" {
		return run.title() + " failed"
	}
	return run.title() + " failed: " + clip(message, requestLimit)
}

// belongsToOpenRun reports whether a call was made by a thread of a run that has not ended.
func (s *Session) belongsToOpenRun(thread string) bool {
	run := s.threads.children[thread].run
	return run != "" && s.runs.isOpen(run)
}
