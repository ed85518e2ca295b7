package runner

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

const (
	// messageLimit is the size at which a message is logged. The rest of the text starts a new message.
	messageLimit = 1 << 20
	// deltaLimit keeps a preview, once escaped, inside a PostgreSQL notification.
	deltaLimit = 1024
	// titleLimit bounds an agent's title, in characters.
	titleLimit = 200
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
	r.withEventTime(func() { r.w.ask(questions) })
	return handles
}

func (r reporter) Log(event wire.Event) {
	r.withEventTime(func() {
		if event.Type == model.AgentToolUse && event.Permission == model.PermissionAllow {
			r.w.openUnpromptedTurn()
		}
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

func (w *worker) ask(questions []question) {
	w.openUnpromptedTurn()
	t := w.turn
	// With no turn to wait in, nobody could answer, so the calls are refused.
	if t == nil || t.cutCause != nil {
		for _, q := range questions {
			close(q.answer)
			w.queueEdit(func(e *edit) { e.add(callEvent(q.id, q.Call, model.PermissionDeny)) })
		}
		return
	}
	for _, q := range questions {
		t.questions[q.id] = q
	}
	w.queueEdit(func(e *edit) {
		for _, q := range questions {
			e.add(callEvent(q.id, q.Call, model.PermissionAsk))
			e.Waiting = append(e.Waiting, q.awaited())
		}
		e.idleOrRun()
	})
}

func (q question) awaited() store.Awaited {
	awaited := store.Awaited{ID: q.id, Thread: q.Thread, Custom: q.Custom, VerdictFirst: q.VerdictFirst, RunsOn: q.RunsOn}
	for _, option := range q.Options {
		awaited.Options = append(awaited.Options, option.ID)
	}
	return awaited
}

// withdraw ends the wait for a call that got a result, and reports whether it was waiting.
func (w *worker) withdraw(id string) bool {
	t := w.turn
	if t == nil {
		return false
	}
	asked, waiting := t.questions[id]
	if waiting {
		close(asked.answer)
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
