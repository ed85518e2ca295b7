package model_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func summaryOf(t *testing.T, object string, events ...string) *model.Summary {
	var session model.Session
	o, err := model.DecodeObject([]byte(object))
	testkit.Must(t, err)
	session.Observe(o)
	for _, raw := range events {
		event, err := model.Decode([]byte(raw))
		testkit.Must(t, err)
		session.Apply(event)
	}
	return new(session.Summary())
}

func TestASourceStatesItsAbilitiesAndASessionNarrowsThem(t *testing.T) {
	sessions := []*model.Summary{
		summaryOf(t, `{"id":"hosted"}`),
		summaryOf(t, `{"id":"runner","blaise":{}}`),
		summaryOf(t, `{"id":"scripted","blaise":{"scripted":true}}`),
		summaryOf(t, `{"id":"log"}`, `{"id":"1","type":"blaiseboard.imported"}`),
	}
	for ability, want := range map[model.Ability]string{
		model.Answer:          "hosted runner scripted",
		model.Delete:          "hosted runner scripted",
		model.AddCap:          "runner scripted",
		model.RunEnvironment:  "runner scripted",
		model.PauseThread:     "hosted",
		model.ServeThreadLogs: "hosted",
		model.Execute:         "hosted runner log",
		model.RecordWaits:     "hosted runner scripted",
	} {
		var able []string
		for _, sum := range sessions {
			if sum.Can(ability) {
				able = append(able, sum.ID)
			}
		}
		testkit.Equal(t, strings.Join(able, " "), want)
	}
}

func TestTurningAnAbilityOffGivesItsReasonAndChangesNoOtherSource(t *testing.T) {
	reason := errors.New("answer in its terminal")
	for _, whole := range []model.Abilities{{}, model.RunnerAbilities()} {
		narrowed := whole.Without(reason, model.Answer)
		testkit.Equal(t, []bool{errors.Is(narrowed.WhyNot(model.ActionDeny.Needs()), reason), whole.Can(model.Answer), narrowed.Can(model.Send)}, []bool{true, true, true})
	}
}

func TestAStoredSummaryKeepsARunnersAbilities(t *testing.T) {
	for stored, want := range map[string]bool{`{"runner":true}`: true, `{"runner":false}`: false, `{}`: false} {
		var sum model.Summary
		testkit.Must(t, json.Unmarshal([]byte(stored), &sum))
		again, err := json.Marshal(sum)
		testkit.Must(t, err)
		testkit.Equal(t, []bool{sum.Can(model.RunEnvironment), strings.Contains(string(again), `"runner":true`)}, []bool{want, want})
	}
}
