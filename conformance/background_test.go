package conformance

import (
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"blaiseboard/internal/demo"
	"blaiseboard/internal/testkit"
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
