package runner

import (
	"errors"
	"fmt"
	"strings"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// titleLimit bounds an agent's title, in characters.
const titleLimit = 200

// reporter hands what the agent does to the worker's goroutine.
type reporter struct{ w *worker }

// withEventTime runs a report that adds events. They get the time of this call, not of the later write.
func (r reporter) withEventTime(report func()) {
	at := r.w.runner.config.Clock(r.w.id)
	r.w.post(func() {
		r.w.queueEdit(func(e *edit) { e.now = at })
		r.w.message.end()
		report()
	})
}

func (r reporter) Say(text string) {
	r.w.post(func() {
		r.endRetrying()
		r.w.message.add(text)
	})
}

func (r reporter) EndMessage() { r.withEventTime(func() {}) }

func (r reporter) Use(call agent.Call) string {
	id := ids.New("sevt")
	r.Log(callEvent(id, call, model.PermissionAllow))
	return id
}

func (r reporter) Ask(calls ...agent.Call) []agent.Question {
	questions := make([]question, len(calls))
	handles := make([]agent.Question, len(calls))
	for i, call := range calls {
		questions[i] = question{Call: call, id: ids.New("sevt"), answer: make(chan wire.Event, 1)}
		handles[i] = agent.Question{ID: questions[i].id, Answer: questions[i].answer}
	}
	r.withEventTime(func() { r.w.turn.ask(questions) })
	return handles
}

func (r reporter) Log(event wire.Event) {
	if event.Type == model.RunnerNotice {
		// A notice can quote the agent's errors and its stderr.
		event.Content = wire.Text(r.w.runner.secrets.Replace(wire.Words(event.Content)))
	}
	r.withEventTime(func() {
		if event.Type == model.AgentToolUse && event.Permission == model.PermissionAllow {
			r.w.turn.follow()
		}
		if event.Type.Direction() == model.Out {
			r.endRetrying()
		}
		r.w.queueEdit(func(e *edit) { e.add(event) })
		if event.Type == model.AgentToolResult {
			r.w.turn.do(r.w.turn.Withdraw(event.ToolUseID))
		}
	})
}

func (r reporter) GoesOn() { r.w.post(r.w.turn.follow) }

func (r reporter) Retrying(cause string) {
	problem := r.w.runner.problem(errors.New(cause))
	problem.Type = "model_request_failed_error"
	problem.RetryStatus.Type = "retrying"
	r.withEventTime(func() {
		r.w.retrying = true
		r.w.queueEdit(func(e *edit) { e.markRetrying(problem) })
	})
}

// endRetrying is for a sign that the model has answered again.
func (r reporter) endRetrying() {
	if !r.w.retrying {
		return
	}
	r.w.retrying = false
	r.w.queueEdit(func(e *edit) {
		if e.Status == model.StatusRescheduling {
			e.markRunning()
		}
	})
}

func (r reporter) Background(commands []model.BackgroundCommand) {
	r.edit(func(e *edit) { e.setBackground(commands) })
}

func (r reporter) Miss(gap agent.UsageGap) { r.edit(func(e *edit) { e.UsageGaps |= gap }) }

func (r reporter) Note(event wire.Event) { r.edit(func(e *edit) { e.add(event) }) }

func (r reporter) SuggestTitle(title string) {
	title = fmt.Sprintf("%.*s", titleLimit, strings.TrimSpace(title))
	r.edit(func(e *edit) {
		if title != "" && title != e.Title && (e.TitleIsOpen || e.Title == "") {
			e.Title = title
			e.TitleIsOpen = true
			e.add(wire.Event{Type: model.SessionUpdated, Title: &title})
		}
	})
}

func (r reporter) Spend(cost agent.Micros) {
	r.edit(func(e *edit) { e.Cost, e.CostKnown = e.Cost+cost, true })
}

func (r reporter) Count(t wire.Tokens) {
	r.edit(func(e *edit) {
		e.Tokens.Input += t.Input
		e.Tokens.Output += t.Output
		e.Tokens.CacheRead += t.CacheRead
		e.Tokens.CacheCreation += t.CacheCreation
	})
}

func (r reporter) Remember(memory agent.Memory) { r.edit(func(e *edit) { e.Memory = memory }) }

func (r reporter) edit(fill func(*edit)) { r.w.post(func() { r.w.queueEdit(fill) }) }

func callEvent(id string, call agent.Call, permission model.Permission) wire.Event {
	event := wire.Event{
		ID: id, Type: model.AgentToolUse, Name: call.Tool, Input: call.Input, Thread: call.Thread,
		Permission: permission, Evaluation: call.Evaluation, Options: call.Options, Announcement: call.Announcement,
	}
	if call.Custom {
		event.Type = model.AgentCustomUse
	}
	if call.Custom && !call.VerdictFirst && permission == model.PermissionAsk {
		event.Permission = ""
	}
	return event
}
