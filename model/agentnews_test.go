package model_test

import (
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestWhatTheRunnerPassesOnOfAnAgent(t *testing.T) {
	var session model.Session
	apply := func(to *model.Session, raw string) model.Summary {
		event, err := model.Decode([]byte(raw))
		testkit.Must(t, err)
		to.Apply(event)
		return to.Summary()
	}
	apply(&session, `{"id":"1","type":"session.status_running"}`)
	sum := apply(&session, `{"id":"2","type":"blaise.plan","steps":[{"text":"Read","status":"completed"},{"text":"Test","status":"pending"},{"text":"Fix","status":"in_progress"}]}`)
	testkit.Equal(t, sum.Reason, "step 3 of 3: Fix")
	testkit.Equal(t, sum.Plan[0], model.Step{Text: "Read", Status: model.StepCompleted})

	sum = apply(&session, `{"id":"3","type":"blaise.announcement","name":"bash","input":{"command":"make"}}`)
	testkit.Equal(t, sum.Reason, "step 3 of 3: Fix · announced bash: make")
	testkit.Equal(t, len(sum.Tools), 0)
	apply(&session, `{"id":"4","type":"agent.tool_use","name":"bash","input":{"command":"make"},"evaluated_permission":"allow","blaise_announcement_id":"3"}`)
	testkit.Equal(t, apply(&session, `{"id":"5","type":"agent.tool_result","tool_use_id":"4"}`).Reason, "step 3 of 3: Fix")

	testkit.Equal(t, apply(&session, `{"id":"6","type":"blaise.context","context":{"used":50,"size":200}}`).Context.Percent(), 25)
	testkit.Equal(t, apply(session.Fork(), `{"id":"7","type":"blaise.mode","may_act_unasked":true}`).MayActUnasked, true)
	testkit.Equal(t, session.Summary().MayActUnasked, false)

	sum = apply(&session, `{"id":"8","type":"agent.tool_use","name":"question","input":{"question":"Which?"},"evaluated_permission":"ask","blaise_options":[{"id":"a","name":"A"},{"id":"b","name":"B"}]}`)
	testkit.Equal(t, sum.Reason, "question: Which?")
	testkit.Equal(t, sum.Waiting[0].Question.Options[1], model.Option{ID: "b", Name: "B"})
	testkit.Equal(t, sum.Waiting[0].Allowable(), false)
}
