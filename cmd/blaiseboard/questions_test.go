//go:build unix

package main

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// curious is an agent that asks for a choice and then for a text, and says what it got. As a plug, it leaves work behind.
type curious struct{ report agent.Reporter }

func (curious) Alive() bool           { return true }
func (curious) Close(context.Context) {}

func (curious) Run(_ context.Context, call plug.Call) (effect plug.Effect, err error) {
	if call.Hook == lifecycle.Teardown {
		effect.Left = "work is left in /srv/w"
	}
	return effect, nil
}

func (a curious) Prompt(context.Context, []wire.Block) (agent.Outcome, error) {
	call := agent.Call{Tool: "question", Input: json.RawMessage(`{"question":"Which?"}`)}
	choice, text := call, call
	choice.Options = []model.Option{{ID: "pg", Name: "PostgreSQL"}, {ID: "lite", Name: "SQLite"}}
	text.Custom = true
	picked := <-a.report.Ask(choice)[0].Answer
	typed := <-a.report.Ask(text)[0].Answer
	a.report.Say(picked.Option + " " + wire.Words(typed.Content))
	return agent.Outcome{Stop: model.StopEndTurn}, nil
}

func TestAScriptChoosesAnAgentAndAnswersItsQuestions(t *testing.T) {
	s := newScript(t)
	launch := func(_ context.Context, l agent.Launch) (agent.Agent, error) { return curious{l.Report}, nil }
	served := rt.Serve(t, runner.Config{
		Agents: []agent.Kind{{Profile: agent.Profile{ID: "agent_one", Name: "one"}}, {Profile: agent.Profile{ID: "agent_two", Name: "two"}, Launch: launch}},
		Setup:  []plug.Spec{{Use: "keeper"}}, Build: func(plug.Spec) (plug.Plug, error) { return curious{}, nil },
	})
	sh := func(code int, line string) string { return s.sh(code, "--url "+served.URL+" "+line) }
	testkit.Contains(t, sh(1, "new --agent three hello"), "it has one, two")
	session := served.Session(strings.TrimSpace(sh(0, "new --agent two hello")))
	call := session.Reaches(model.NeedsAction).Waiting[0].ID
	testkit.Equal(t, gjson.Get(sh(3, "wait --json "+session.ID), "options."+call+".#.id").Raw, `["pg","lite"]`)

	allow := "allow " + session.ID + " " + call
	testkit.Contains(t, sh(1, allow), "--option", "picks none", "pg (PostgreSQL), lite (SQLite)")
	testkit.Contains(t, sh(1, allow+" --option oracle"), "not one option")
	testkit.Contains(t, sh(0, allow+" --option sqlite"), "picked lite")
	typed := session.Until("it asks for text", func(sum model.Summary) bool { return len(sum.Waiting) == 1 && sum.Waiting[0].Custom }).Waiting[0].ID
	testkit.Contains(t, sh(1, "allow "+session.ID+" "+typed+" --option pg"), "not a question")
	sh(0, "result "+session.ID+" "+typed+" shop.db")
	session.Reaches(model.Finished)
	testkit.Equal(t, session.Last(model.AgentMessage), "lite shop.db")
	testkit.Contains(t, sh(0, "delete --yes "+session.ID), "but work is left in /srv/w")
}
