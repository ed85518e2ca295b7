package decisions_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestForgettingKeepsWhoDecidedWhatAndLosesNoOtherLine(t *testing.T) {
	path, at := filepath.Join(t.TempDir(), "decisions.jsonl"), time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	const torn = `{"version":1,"session":"gone","text":"private`
	testkit.Must(t, os.WriteFile(path, []byte("\ufeff"+torn), 0o600))
	bare := decisions.Decision{Version: 1, At: at, Who: "ann", Rule: "allow bash", Action: model.ActionAllow, Session: "gone", Call: "c", Tool: "bash", Outcome: decisions.Failed}
	whole := bare
	whole.Rule, whole.Title, whole.Input, whole.Text, whole.Error = "allow bash: echo private", "private", []byte(`{"command":"private"}`), "private", "private"
	other := decisions.Decision{Version: 1, At: at, Session: "stays", Text: "gone"}

	const each = 200
	var writers sync.WaitGroup
	for range each {
		testkit.Must(t, decisions.Append(path, whole))
	}
	writers.Go(func() {
		for range each {
			if err := decisions.Append(path, other); err != nil {
				t.Error(err)
			}
		}
	})
	testkit.Must(t, decisions.Forget(path, "gone"))
	writers.Wait()

	text, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Equal(t, strings.Contains(string(text), "private"), false)
	all, err := decisions.Read(path, time.Time{}, func(warning string) { t.Error(warning) })
	testkit.Must(t, err)
	testkit.Equal(t, len(all), 2*each)
	testkit.Equal(t, []decisions.Decision{all[0], all[2*each-1]}, []decisions.Decision{bare, other})
}
