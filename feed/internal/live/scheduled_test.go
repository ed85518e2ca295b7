package live

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
)

func failedRun(id, deployment string, age time.Duration) string {
	return fmt.Sprintf(`{"type":"deployment_run","id":%q,"deployment_id":%q,"agent":{"type":"agent","id":"agent_1","version":1},"created_at":%q,`+
		`"session_id":null,"error":{"type":"vault_archived_error","message":"the vault is archived"},"trigger_context":{"type":"schedule"}}`,
		id, deployment, time.Now().Add(-age).Format(time.RFC3339Nano))
}

func asksForRuns(host *hostmock.Host) int {
	return len(slices.DeleteFunc(host.Requests(""), func(r hostmock.Request) bool { return r.Path != "/v1/deployment_runs" }))
}

func fastBeat(o *Options) { o.pace.list = 2 * time.Millisecond }

func TestFailedRunsFoldByDeploymentAndOutlastAnOutage(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	var asked atomic.Int32
	host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/v1/deployment_runs" || r.FormValue("has_error") != "true" {
			return false
		}
		switch asked.Add(1) {
		case 1:
			fmt.Fprintf(w, `{"data":[%s,%s],"next_page":"2"}`, failedRun("r1", "nightly", time.Hour), failedRun("old", "gone", 2*runsReach))
		case 2:
			hostmock.Refuse(w, http.StatusServiceUnavailable, "it is down")
		default:
			fmt.Fprintf(w, `{"data":[%s,%s,{"id":"fine","error":null}]}`, failedRun("r1", "nightly", time.Hour), failedRun("r2", "nightly", time.Minute))
		}
		return true
	})
	r := watch(t, host.URL, fastBeat)
	testkit.Eventually(t, "the second failure shows", func() bool {
		r.poll()
		return len(r.latest.FailedRuns) == 1 && r.latest.FailedRuns[0].ID == "r2"
	})
	run := r.latest.FailedRuns[0]
	testkit.Equal(t, fmt.Sprintln(run.Source, run.Deployment, run.Earlier, run.Error), "test nightly 1 the vault is archived\n")
}

func TestFailedRunsAreAskedForOnceWhereThereIsNoRouteAndNeverOfARunner(t *testing.T) {
	t.Parallel()
	for runner, want := range map[bool]int{false: 1, true: 0} {
		host := hostmock.Start(t)
		r := watch(t, host.URL, fastBeat, func(o *Options) { o.Sources[0].Runner = runner })
		testkit.Eventually(t, "several rounds have passed", func() bool { return len(host.Requests("")) > 4*runsEvery })
		testkit.Equal(t, asksForRuns(host), want)
		runs, err := r.FailedRuns(t.Context())
		testkit.Must(t, err)
		testkit.Equal(t, len(runs), 0)
	}
}
