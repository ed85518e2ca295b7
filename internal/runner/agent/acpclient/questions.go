package acpclient

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/form"
	"blaiseboard/model"
)

// questions puts to the operator what is not a permission request: a form, a mode to choose, or a file to serve.
type questions struct {
	report  agent.Reporter
	talk    *conversation
	reasons *reasons
	// voided is set when a question of this turn lost its chance of an answer.
	voided atomic.Bool
}

// ask waits without limit. It reports false where no answer will come.
func (q *questions) ask(ctx context.Context, call agent.Call) (id string, answer wire.Event, answered bool) {
	question := q.report.Ask(call)[0]
	answer, answered = awaitAnswer(ctx, question)
	if !answered {
		q.voided.Store(true)
	}
	// If the agent died, the end of the turn gives the call its result.
	if !answered && ctx.Err() != nil && q.talk.process.alive() {
		q.report.Log(wire.Result(question.ID, "The agent withdrew this.", true))
	}
	return question.ID, answer, answered
}

// awaitAnswer reports false where the question became void, or the agent took its request back.
func awaitAnswer(ctx context.Context, question agent.Question) (wire.Event, bool) {
	select {
	case answer, answered := <-question.Answer:
		return answer, answered
	case <-ctx.Done():
		return wire.Event{}, false
	}
}

// put is ask for a call of the tool question, which gets its result here.
func (q *questions) put(ctx context.Context, call agent.Call) (wire.Event, form.Action) {
	id, answer, answered := q.ask(ctx, call)
	switch {
	case !answered:
		return answer, form.Cancel
	case call.Custom && answer.IsError != nil && *answer.IsError:
		return answer, form.Decline
	case call.Custom:
	case answer.Verdict() == model.Allow:
		q.report.Log(wire.Result(id, "The operator chose "+answer.Option+".", false))
	default:
		q.report.Log(wire.Result(id, "The operator declined to answer.", true))
		return answer, form.Decline
	}
	return answer, form.Accept
}

// fill answers an elicitation/create.
func (q *questions) fill(ctx context.Context, params gjson.Result) form.Response {
	if !form.IsKnown(params) {
		q.report.Log(wire.Notice(fmt.Sprintf("The agent asked in a way that the runner does not know (mode %.64q), and was declined: %.500s",
			params.Get("mode").String(), params.Get("message").Str)))
		return form.Response{Action: form.Decline}
	}
	return form.Fill(params, func(call agent.Call) (wire.Event, form.Action) {
		answer, action := q.put(ctx, call)
		if answer.DenyMessage != "" {
			q.reasons.give(ctx, denialOf(call, answer.DenyMessage))
		}
		return answer, action
	})
}
