package playback

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestARecordingSaysWhoGaveEachVerdict(t *testing.T) {
	t.Parallel()
	const head = `{"at":"2026-11-02T09:00:01Z","source":"example","session":"s",`
	const recorded = `{"format":"blaiseboard-recording","version":1,"kind":"start","at":"2026-11-02T09:00:00Z"}
` + head + `"kind":"object","object":{"id":"s"}}
` + head + `"kind":"event","event":{"id":"a","type":"agent.tool_use","processed_at":"2026-11-02T09:00:01Z"}}
` + head + `"kind":"command","command":{"action":"allow","call":"a","rule":"tests"}}
` + head + `"kind":"command","command":{"action":"deny","call":"b"}}
` + head + `"kind":"command","command":{"action":"deny","call":"c","error":"answered elsewhere"}}
`
	files := func() Files { return Files{Paths: []string{"-"}, Stdin: strings.NewReader(recorded)} }
	explained, err := files().Explain()
	testkit.Must(t, err)
	replay, key := open(t, files()), model.SessionKey{Source: "example", ID: "s"}
	for call, want := range map[string]string{"a": `rule "tests"`, "b": "a person", "c": ""} {
		testkit.Equal(t, replay.GivenBy(key, call).String(), want)
		testkit.Equal(t, explained[0].Authors.GivenBy(key, call).String(), want)
	}
}
