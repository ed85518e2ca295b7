package outside

import (
	"encoding/json"
	"strings"
	"testing"

	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/testkit"
)

var wrongAnswers = map[string]string{
	"done": "invalid character", `{"directory":"/a"}`: "unknown field", `{"dir":"a"}`: "absolute", "{} ok": "write messages to stderr",
	`{"env":{"A B":""}}`: "not a variable name", `{"env":{"A":"\u0000"}}`: "NUL", `{"wrap":"nice"}`: "wrap",
}

func TestAnAnswerChangesOnlyWhatItNames(t *testing.T) {
	before := plug.Effect{Dir: "/a", Env: map[string]string{"A": "1"}, Detail: "old"}
	after, err := readAnswer(`{"env":{"B":"2"},"detail":""}`, before)
	testkit.Must(t, err)
	testkit.Equal(t, after, plug.Effect{Dir: "/a", Env: map[string]string{"B": "2"}})
	for answer, want := range wrongAnswers {
		if _, err := readAnswer(answer, before); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", answer, err, want)
		}
	}
}

// An answer that is taken must be one that can be stored.
func FuzzAnswer(f *testing.F) {
	f.Add(`{"dir":"/a","env":{"A":"1"},"wrap":["nice"],"detail":"x","state":{"n":[1]}}`)
	for answer := range wrongAnswers {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		if effect, err := readAnswer(answer, plug.Effect{}); err == nil {
			stored, err := json.Marshal(effect)
			testkit.Must(t, err)
			testkit.Must(t, json.Unmarshal(stored, &effect))
		}
	})
}
