package playback

import (
	"os"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// The captures and written cases lie beside the checkout. The reducer's scripts hold a small case of each kind.
func TestLogsThatOthersWroteGiveTheRightReason(t *testing.T) {
	t.Parallel()
	dir := testkit.Root(t, "..", "shared", "cases")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the cases are not beside this checkout, in ../shared/cases")
	}
	for file, want := range map[string]struct {
		state  model.State
		reason string
	}{
		"outcome-failed.jsonl":                 {model.Failed, "Only 2 of 7 days"},
		"outcome-max_iterations_reached.jsonl": {model.Failed, "Only 2 of 7 days"},
		"run-open-paused.jsonl":                {model.Interrupted, "a message resumes it"},
		"run-error.jsonl":                      {model.Finished, "warning"},
		"run-interrupt-still-waits.jsonl":      {model.NeedsAction, "make upload"},
		"primary-interrupted.jsonl":            {model.Interrupted, "interrupt"},
		"compatible-server-interrupted.json":   {model.Interrupted, "interrupt"},
		"child-interrupted.jsonl":              {model.Finished, "warning"},
		"session-and-events.json":              {model.Finished, ""},
	} {
		sessions, err := Files{Paths: []string{dir + "/" + file}}.Explain()
		testkit.Must(t, err)
		if row := sessions[0].Row; row.State != want.state || !strings.Contains(row.Reason, want.reason) {
			t.Errorf("%s is %s: %s", file, row.State, row.Reason)
		}
	}
}

func TestASessionSavedWithItsEventsReadsUnderItsOwnID(t *testing.T) {
	t.Parallel()
	session, events := `"session": {"id": "sesn_9", "title": "Tides"}`, "\"events\": [\n"+string(wiretest.Event(1, "idle end_turn").Raw)
	for _, content := range []string{"{" + session + ",\n" + events + "]}", "{" + events + "], " + session + "}"} {
		sessions, err := Files{Paths: []string{"-"}, Stdin: strings.NewReader(content)}.Explain()
		testkit.Must(t, err)
		if row := sessions[0].Row; row.ID != "sesn_9" || row.Title != "Tides" || row.State != model.Finished {
			t.Errorf("%+v", row)
		}
	}
	_, err := Files{Paths: []string{"-"}, Stdin: strings.NewReader("{" + session + ",\n" + events + ",\n{}]}")}.Explain()
	if err == nil || !strings.Contains(err.Error(), ":4: not an event") {
		t.Errorf("got the error %v", err)
	}
}
