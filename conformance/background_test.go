package conformance

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"blaiseboard/internal/demo"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// demoHistories starts a demo, and returns a function that has the SDK read the events of one type from the session with a title.
func demoHistories(t *testing.T) func(title, eventType string) []sdk.BetaManagedAgentsSessionEventUnion {
	server, err := demo.Start(t.Context(), demo.Options{})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	api := connect(server.URL, server.Token)
	sessions, err := api.Sessions.List(t.Context(), sdk.BetaSessionListParams{Limit: sdk.Int(100)})
	testkit.Must(t, err)
	ids := map[string]string{}
	for _, session := range sessions.Data {
		ids[session.Title] = session.ID
	}
	return func(title, eventType string) (events []sdk.BetaManagedAgentsSessionEventUnion) {
		query := sdk.BetaSessionEventListParams{Types: []sdk.BetaManagedAgentsSessionEventType{sdk.BetaManagedAgentsSessionEventType(eventType)}}
		testkit.Eventually(t, title+" has a "+eventType, func() bool {
			page, err := api.Sessions.Events.List(t.Context(), ids[title], query)
			testkit.Must(t, err)
			events = page.Data
			return len(events) > 0
		})
		return events
	}
}

func TestSDKReadsGoalsRunsThreadsAndEvaluationsAsWeMeanThem(t *testing.T) {
	events := demoHistories(t)

	const report = "Write the quarterly report"
	goal := events(report, "user.define_outcome")[0].AsUserDefineOutcome()
	grading := events(report, "span.outcome_evaluation_end")[1].AsSpanOutcomeEvaluationEnd()
	testkit.Contains(t, goal.Rubric.AsText().Content, "to the cent")
	testkit.Equal(t, grading.OutcomeID, goal.OutcomeID)
	testkit.Equal(t, grading.OutcomeEvaluationStartID, events(report, "span.outcome_evaluation_start")[1].ID)
	testkit.Equal(t, grading.Result, "max_iterations_reached")
	testkit.Equal(t, grading.Iteration, 1)

	const invoices = "Check last month's invoices"
	run := events(invoices, "workflow_run.created")[0].AsWorkflowRunCreated()
	testkit.Equal(t, run.Phases[1].Name, "Report")
	testkit.Contains(t, run.WorkflowRunID, "wfr_")
	testkit.Equal(t, events(invoices, "workflow_run.status_running")[0].AsWorkflowRunStatusRunning().WorkflowRunID, run.WorkflowRunID)
	testkit.Equal(t, events(invoices, "session.thread_created")[0].AsSessionThreadCreated().WorkflowRunID, run.WorkflowRunID)

	const review = "Review the login rewrite"
	thread := events(review, "session.thread_created")[0].AsSessionThreadCreated()
	testkit.Equal(t, thread.JSON.WorkflowRunID.Raw(), "null")
	testkit.Equal(t, thread.AgentName, "scripted tester")

	calls := events("Clear out old build caches", "agent.tool_use")
	testkit.Equal(t, calls[0].AsAgentToolUse().Evaluation.AsAuto().EvaluatedPermission.Type, "allow")
	testkit.Equal(t, calls[1].AsAgentToolUse().Evaluation.AsAuto().EvaluatedPermission.AsAsk().ReasonCode, "indeterminate")

	lookup := events("Answer a refund question", "agent.custom_tool_use")[0].AsAgentCustomToolUse()
	testkit.Equal(t, lookup.EvaluatedPermission, "ask")
	testkit.Equal(t, lookup.Evaluation.Type, "always_ask")

	problem := events("Review the on-call pages", "session.error")[0].AsSessionError().Error
	testkit.Equal(t, problem.Type, "repository_clone_error")
	testkit.Equal(t, problem.RepositoryURL, "https://git.example/shop/handbook")
}

// extended is an agent that uses everything that our runner adds to the protocol for an agent.
type extended struct{ report agent.Reporter }

func (extended) Alive() bool           { return true }
func (extended) Close(context.Context) {}

func (a extended) Prompt(context.Context, []wire.Block) (agent.Outcome, error) {
	call := agent.Call{Tool: "question", Input: json.RawMessage(`{"question":"Which?"}`), Options: []model.Option{{ID: "a", Name: "A"}}, Announcement: "sevt_1"}
	a.report.SuggestTitle("Its own title")
	a.report.Log(wire.Event{Type: model.RunnerPlan, Steps: []model.Step{{Text: "Ask", Status: model.StepInProgress}}})
	a.report.Log(wire.Event{Type: model.RunnerMode, MayActUnasked: new(true)})
	a.report.Log(wire.Event{ID: call.Announcement, Type: model.RunnerAnnouncement, Name: call.Tool, Input: call.Input})
	a.report.Note(wire.Event{Type: model.RunnerContext, Context: &model.ContextUse{Used: 1, Size: 2}})
	<-a.report.Ask(call)[0].Answer
	return agent.Outcome{Stop: model.StopEndTurn}, nil
}

func TestSDKReadsPastQuestionsAndPlans(t *testing.T) {
	launch := func(_ context.Context, l agent.Launch) (agent.Agent, error) { return extended{l.Report}, nil }
	served := rt.Serve(t, runner.Config{Agents: []agent.Kind{{Profile: agent.Profile{ID: "agent_x", Name: "x"}, Launch: launch}}})
	api := connect(served.URL, served.Token)
	session := createSession(t, api, sdk.BetaSessionNewParams{})

	fetchedAgent, err := api.Agents.Get(t.Context(), session.Agent.ID, sdk.BetaAgentGetParams{})
	testkit.Must(t, err)
	requireFields(t, *fetchedAgent)
	fetchedEnvironment, err := api.Environments.Get(t.Context(), session.EnvironmentID, sdk.BetaEnvironmentGetParams{})
	testkit.Must(t, err)
	requireFields(t, *fetchedEnvironment)

	events := openStream(t, api, session.ID)
	testkit.Must(t, send(t, api, session.ID, sdk.BetaManagedAgentsEventParamsUnion{OfUserMessage: message("hello")}))
	call, _ := readUntil(t, events, "agent.tool_use")
	readUntil(t, events, "session.status_idle")
	requireStatus(t, send(t, api, session.ID, sdk.BetaManagedAgentsEventParamsUnion{
		OfUserToolConfirmation: &sdk.BetaManagedAgentsUserToolConfirmationEventParams{ToolUseID: call.ID, Result: "allow"},
	}), http.StatusBadRequest)
	served.Session(session.ID).Send(wire.Choose(call.ID, "a"))
	confirmation, _ := readUntil(t, events, "user.tool_confirmation")
	testkit.Equal(t, confirmation.AsUserToolConfirmation().ToolUseID, call.ID)
	idle, _ := readUntil(t, events, "session.status_idle")
	testkit.Equal(t, idle.StopReason.Type, "end_turn")

	history := api.Sessions.Events.ListAutoPaging(t.Context(), session.ID, sdk.BetaSessionEventListParams{})
	ours := 0
	for history.Next() {
		requireFields(t, history.Current())
		if strings.HasPrefix(history.Current().Type, "blaise.") {
			ours++
		}
	}
	testkit.Must(t, history.Err())
	testkit.Equal(t, ours, 5) // The four above, and the environment's.
}
