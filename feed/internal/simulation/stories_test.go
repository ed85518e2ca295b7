package simulation

import (
	"fmt"
	"iter"
	"time"
)

// stories holds every kind of turn. Each begins and ends at rest, and says what is true as it goes.
var stories = map[string]func(*session){
	"a plain turn": func(s *session) {
		s.beginTurn()
		s.finish()
	},
	"a message that waits in the queue": func(s *session) {
		takeUp := s.queueMessage()
		s.become("queued")
		s.pause()
		s.run()
		takeUp()
		s.work()
		s.finish()
	},
	"a call that stops the session": func(s *session) {
		s.beginTurn()
		c := s.ask("agent.tool_use", "")
		s.stopFor(c)
		s.emit("agent.tool_result", fmt.Sprintf(`,"tool_use_id":%q`, c.id))
		s.finish()
	},
	"a call that waits while the session runs on": func(s *session) {
		s.beginTurn()
		c := s.ask("agent.tool_use", `,"evaluation":{"type":"auto","evaluated_permission":{"type":"ask","reason_code":"indeterminate"}}`)
		s.emit("agent.message", "")
		s.awaitAnswer(c, "running")
		s.work()
		s.finish()
	},
	"a custom tool that asks": func(s *session) {
		s.beginTurn()
		s.stopFor(s.ask("agent.custom_tool_use", ""))
		s.finish()
	},
	"a sub-agent's call": func(s *session) {
		s.beginTurn()
		thread := fmt.Sprintf(`,"session_thread_id":"thread_%s"`, s.nextID())
		s.emit("session.thread_created", thread+`,"agent_name":"helper"`)
		s.emit("session.thread_status_running", thread)
		s.awaitAnswer(s.ask("agent.tool_use", thread), "running")
		s.emit("session.thread_status_idle", thread+`,"stop_reason":{"type":"end_turn"}`)
		s.work()
		s.finish()
	},
	"a goal that is met":     func(s *session) { s.pursueGoal("satisfied", "finished") },
	"a goal that is not met": func(s *session) { s.pursueGoal("max_iterations_reached", "failed") },
	"a workflow run": func(s *session) {
		s.beginTurn()
		run := s.startRun()
		s.idle("end_turn", "")
		s.rest()
		s.endRun(run)
	},
	"a workflow run that an interrupt pauses": func(s *session) {
		s.beginTurn()
		run := s.startRun()
		s.emit("user.interrupt", "")
		s.emit("workflow_run.status_idle", run)
		s.idle("end_turn", "")
		s.become("interrupted")
		s.rest()
		s.beginTurn()
		s.emit("workflow_run.status_running", run)
		s.idle("end_turn", "")
		s.pause()
		s.endRun(run)
	},
	"an interrupt": func(s *session) {
		s.beginTurn()
		s.emit("user.interrupt", "")
		s.idle("end_turn", "")
		s.become("interrupted")
	},
	"a clone that failed": func(s *session) {
		s.beginTurn()
		s.emit("session.error", `,"error":{"type":"repository_clone_error","message":"no","retry_status":{"type":"retrying"}}`)
		s.work()
		s.finish()
	},
	"retries that run out": func(s *session) {
		s.beginTurn()
		s.emit("session.error", `,"error":{"type":"model_overloaded_error","message":"busy","retry_status":{"type":"exhausted"}}`)
		s.idle("retries_exhausted", "")
		s.become("failed")
	},
	"the cap": func(s *session) {
		s.beginTurn()
		s.idle("budget_reached", "")
		s.become("budget_reached")
		s.rest()
		s.run()
		s.finish()
	},
}

// play runs a story beside the clock. It goes on whenever the session's resume is called.
func (s *session) play(story func()) {
	type cutShort struct{}
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (cutShort{}) {
				panic(cause)
			}
		}()
		s.sleep = func() {
			if !yield(struct{}{}) {
				panic(cutShort{})
			}
		}
		story()
	})
	s.resume = func() {
		if !s.frozen {
			next()
		}
	}
	s.stops = append(s.stops, stop)
	s.resume()
}

func (s *session) wait(length time.Duration) {
	s.after(length, s.resume)
	s.sleep()
}

func (s *session) pause() { s.wait(s.between(5*time.Millisecond, 4*time.Second)) }

// rest is sometimes long enough for any bound to run out.
func (s *session) rest() {
	if s.random.IntN(3) == 0 {
		s.wait(s.between(40*time.Second, 70*time.Second))
	} else {
		s.pause()
	}
}

func (s *session) run() {
	s.become("running")
	s.setStatus("running", "")
}

func (s *session) work() {
	s.pause()
	s.emit("agent.message", `,"content":[{"type":"text","text":"working"}]`)
}

func (s *session) beginTurn() {
	s.run()
	s.emit("user.message", `,"content":[{"type":"text","text":"begin"}]`)
	s.work()
}

func (s *session) finish() {
	s.idle("end_turn", "")
	s.become("finished")
}

func (s *session) ask(kind, fields string) *call {
	c := &call{id: s.nextID(), need: "verdict", since: s.now, custom: kind == "agent.custom_tool_use", takenAt: map[string]time.Time{}}
	s.calls = append(s.calls, c)
	s.become("needs_action")
	c.lost = s.emit(kind, fmt.Sprintf(`,"name":"bash","evaluated_permission":"ask","input":{"command":"make %s"}%s`, c.id, fields))
	return c
}

func (s *session) awaitAnswer(c *call, then string) {
	for c.need != "" {
		s.sleep()
	}
	s.become(then)
}

func (s *session) stopFor(c *call) {
	s.idle("requires_action", fmt.Sprintf(`,"event_ids":[%q]`, c.id))
	s.awaitAnswer(c, "queued")
	s.pause()
	s.run()
}

func (s *session) pursueGoal(result, truth string) {
	s.run()
	s.emit("user.define_outcome", `,"description":"a report"`)
	s.work()
	s.emit("span.outcome_evaluation_end", `,"result":"needs_revision"`)
	s.work()
	s.emit("span.outcome_evaluation_end", fmt.Sprintf(`,"result":%q,"explanation":"graded"`, result))
	s.idle("end_turn", "")
	s.become(truth)
}

func (s *session) startRun() (fields string) {
	fields = fmt.Sprintf(`,"workflow_run_id":"run_%s"`, s.nextID())
	s.emit("workflow_run.created", fields+`,"name":"audit"`)
	s.emit("workflow_run.status_running", fields)
	s.work()
	return fields
}

func (s *session) endRun(fields string) {
	s.emit("workflow_run.status_ended", fields+`,"result":{"type":"completed"}`)
	s.become("queued")
	s.pause()
	s.run()
	s.work()
	s.finish()
}
