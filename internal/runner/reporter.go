package runner

import (
	"strings"
	"unicode/utf8"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

const (
	// messageLimit is the size at which a message is logged, and goes on as another.
	messageLimit = 1 << 20
	// deltaLimit keeps a preview, once escaped, inside a PostgreSQL notification.
	deltaLimit = 1024
)

// draft is the message that the agent is writing.
type draft struct {
	id   string
	text strings.Builder
}

// reporter hands what the agent does to the worker's goroutine.
type reporter struct{ w *worker }

// withEventTime runs a report that adds events. They get the time of this call, not of the later write.
func (r reporter) withEventTime(report func()) {
	at := r.w.runner.config.Clock(r.w.id)
	r.w.post(func() {
		r.w.queueEdit(func(e *edit) { e.now = at })
		r.w.endMessage()
		report()
	})
}

func (r reporter) Say(text string) { r.w.post(func() { r.w.say(text) }) }

func (r reporter) EndMessage() { r.withEventTime(func() {}) }

func (r reporter) Use(call agent.Call) string {
	event := callEvent(call, model.PermissionAllow)
	r.Log(event)
	return event.ID
}

func (r reporter) Ask(calls ...agent.Call) []agent.Question {
	questions := make([]agent.Question, len(calls))
	events, answers := make([]wire.Event, len(calls)), make([]chan wire.Event, len(calls))
	for i, call := range calls {
		events[i], answers[i] = callEvent(call, model.PermissionAsk), make(chan wire.Event, 1)
		questions[i] = agent.Question{ID: events[i].ID, Answer: answers[i]}
	}
	r.withEventTime(func() { r.w.ask(events, answers) })
	return questions
}

func (r reporter) Log(event wire.Event) {
	r.withEventTime(func() {
		withdrawn := event.Type == model.AgentToolResult && r.w.withdraw(event.ToolUseID)
		r.w.queueEdit(func(e *edit) {
			e.add(event)
			if withdrawn {
				e.stopWaitingFor(event.ToolUseID)
				e.idleOrRun()
			}
		})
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

func callEvent(call agent.Call, permission model.Permission) wire.Event {
	event := wire.Event{ID: ids.New("sevt"), Type: model.AgentToolUse, Name: call.Tool, Input: call.Input, Thread: call.Thread, Permission: permission}
	if call.Custom {
		event.Type, event.Permission = model.AgentCustomUse, ""
	}
	return event
}

func (w *worker) ask(calls []wire.Event, answers []chan wire.Event) {
	t := w.turn
	// With no turn to wait in, nobody could answer, so the call is refused.
	open := t != nil && t.cutCause == nil
	for i := range calls {
		if !open {
			calls[i].Permission = model.PermissionDeny
			close(answers[i])
			continue
		}
		t.questions[calls[i].ID] = answers[i]
	}
	w.queueEdit(func(e *edit) {
		for _, call := range calls {
			e.add(call)
			if open {
				e.Waiting = append(e.Waiting, store.Awaited{ID: call.ID, Thread: call.Thread, Custom: call.Type == model.AgentCustomUse})
			}
		}
		if open {
			e.idleOrRun()
		}
	})
}

// withdraw ends the wait for a call that got a result, and reports whether it was waiting.
func (w *worker) withdraw(id string) bool {
	t := w.turn
	if t == nil {
		return false
	}
	answer, waiting := t.questions[id]
	if waiting {
		close(answer)
		delete(t.questions, id)
	}
	return waiting
}

func (w *worker) say(text string) {
	for text != "" && w.ctx.Err() == nil {
		if w.message.id == "" {
			w.save() // What came before this message goes out before its previews.
			w.message.id = ids.New("sevt")
			w.runner.store.Preview(w.ctx, w.id, wire.PreviewStart(w.message.id))
		}
		n := min(len(text), deltaLimit)
		for n < len(text) && n > deltaLimit-utf8.UTFMax && !utf8.RuneStart(text[n]) {
			n--
		}
		w.message.text.WriteString(text[:n])
		w.runner.store.Preview(w.ctx, w.id, wire.PreviewDelta(w.message.id, text[:n]))
		if text = text[n:]; w.message.text.Len() >= messageLimit {
			w.endMessage()
		}
	}
}

func (w *worker) endMessage() {
	if w.message.id == "" {
		return
	}
	event := wire.Event{ID: w.message.id, Type: model.AgentMessage, Content: wire.Text(w.message.text.String())}
	w.message = draft{}
	w.queueEdit(func(e *edit) { e.add(event) })
}
