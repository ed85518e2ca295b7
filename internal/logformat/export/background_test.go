package export_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"blaiseboard/feed"
	"blaiseboard/internal/logformat/export"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func explained(t *testing.T, content string) *model.Row {
	t.Helper()
	sessions, err := feed.Files{Paths: []string{"-"}, Stdin: strings.NewReader(content)}.Explain()
	testkit.Must(t, err)
	return sessions[0].Row
}

func TestGoalsRunsAndQueuedInputsReadBackInBothForms(t *testing.T) {
	const run = ` {"workflow_run_id":"r1","name":"Invoices \"A\"","error":{"message":"too long"},"result":{"type":"error","error":{"message":"too long"}}}`
	for want, lines := range map[string][]string{
		"goal not met: 2 of 7":     {"running", "user.define_outcome", `span.outcome_evaluation_end {"result":"max_iterations_reached","explanation":"2 of 7"}`, "idle end_turn"},
		"is working":               {"running", "workflow_run.created" + run, "workflow_run.status_running" + run, "idle end_turn"},
		"is paused":                {"running", "workflow_run.created" + run, "workflow_run.status_idle" + run, "idle end_turn"},
		"failed: too long":         {"running", "workflow_run.created" + run, "workflow_run.error" + run, "workflow_run.status_ended" + run, "idle end_turn"},
		"sub-agent a scout failed": {"running", `session.thread_created thread=t1 {"agent_name":"a scout"}`, "thread-idle retries_exhausted thread=t1", "idle end_turn"},
		"bash: make": {
			"running", "workflow_run.created" + run, `session.thread_created thread=t1 {"workflow_run_id":"r1"}`,
			`call c1 bash ask make thread=t1 {"evaluation":{"type":"auto","evaluated_permission":{"reason_code":"indeterminate"}}}`, "interrupt", "idle end_turn",
		},
		"no credit": {"running", "message more queued", "error billing_error exhausted no credit", "idle retries_exhausted"},
		"cut short": {"running", "interrupt queued", "idle end_turn"},
	} {
		var session model.Session
		var log model.Events
		for _, e := range wiretest.Log(lines...) {
			log = append(log, session.Apply(e)...)
		}
		log = append(log, session.Held()...)
		before := session.Summary()
		before.ID = "s"
		for _, words := range []bool{false, true} {
			var out strings.Builder
			testkit.Must(t, export.Write(&out, before, log, export.Options{Words: words}))
			after := explained(t, out.String())
			if after.State != before.State || !strings.Contains(after.Reason, want) || !cmp.Equal(after.Warnings, before.Warnings) {
				t.Errorf("%s (%s) became %s (%s):\n%s", before.State, before.Reason, after.State, after.Reason, out.String())
			}
			for i, call := range after.Waiting {
				if call.Evaluation != before.Waiting[i].Evaluation {
					t.Errorf("the policy became %+v", call.Evaluation)
				}
			}
		}
	}
}

func TestWordsFromAnEarlierReleaseStillRead(t *testing.T) {
	row := explained(t, "1 status running\n2 status other session.thread_created  thread: t1\n3 status other workflow_run.error\n4 status idle stop reason: finished\n")
	if row.State != model.Finished || row.Events != 4 {
		t.Errorf("%+v", row)
	}
}
