package facts_test

import (
	"encoding/json"
	"testing"
	"time"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestReportGivesNullForWhatIsNotKnown(t *testing.T) {
	log := wiretest.Log("call sevt_04 read allow", "call sevt_07 bash ask ls", "usage 12 50", "idle requires_action sevt_07")
	sum := wiretest.Summary(log)
	sum.ID, sum.Title = "sesn_01", "Fix the build"
	for want, report := range map[string]facts.Report{
		`{"session":"sesn_01","title":"Fix the build","state":"needs_action","status":"idle","stop_reason":"requires_action","waiting_on":["sevt_07"],` +
			`"calls":[{"id":"sevt_04","tool":"read","permission":"allow","verdict":null,"brief":null,"failed":null,"decided_by":"policy"},` +
			`{"id":"sevt_07","tool":"bash","permission":"ask","verdict":null,"brief":"ls","failed":null,"decided_by":null}],` +
			`"cost_cents":12,"cap_cents":50,"events":4,"environment":null,"last_message":null,"tokens":null,"files_changed":[],"threads":[],` +
			`"last_event_at":"` + sum.LastEvent.UTC().Format(time.RFC3339Nano) + `"}`: whole(facts.LedgerOf(log), sum),
		`{"session":"","title":null,"state":"new","status":null,"stop_reason":null,"waiting_on":[],"calls":[],` +
			`"cost_cents":null,"cap_cents":null,"events":0,"environment":null,"last_message":null,"tokens":null,"files_changed":[],"threads":[]}`: whole(facts.LedgerOf(model.Events{}), new(model.Session).Summary()),
	} {
		if got, _ := json.Marshal(report); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func whole(ledger *facts.Ledger, sum model.Summary) facts.Report {
	report := ledger.Report(sum)
	report.Calls = append([]facts.CallReport{}, ledger.Reports()...)
	return report
}
