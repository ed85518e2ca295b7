package logfile_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/feed"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
)

func TestASessionSaysWhereAndWithWhatItRan(t *testing.T) {
	claude := transcript("s")
	claude.lines = []string{`{"type":"mode","sessionId":"s"}`}
	claude.fields = `"cwd":"/oven","gitBranch":"main","version":"2.1",`
	claude.asks("Bake").fields = `"cwd":"/oven/tray","gitBranch":"rye","version":"2.1",`
	const times = `"2026-11-02T09:00:01Z","2026-11-02T09:00:02Z"]`
	for log, want := range map[string]string{
		claude.says("Baked.").String(): `["/oven","rye","m1","Claude Code","2.1",` + times,
		rolloutOf(0, "s", `,"cwd":"/oven","cli_version":"0.1","git":{"branch":"rye"}`).line("turn_context", `"model":"m2"`).String(): `["/oven","rye","m2","Codex","0.1",` + times,
		`{"type":"system","subtype":"init","session_id":"s","cwd":"/oven","model":"m3","claude_code_version":"2.2"}`:                 `["/oven","m3","Claude Code","2.2"]`,
		`{"type":"session","id":"s","created_at":"2026-11-02T09:00:01Z","metadata":{"shift":"night"},"agent":{"id":"a1","name":"Baker","version":4,"model":{"id":"m4"}}}
		 {"type":"session.status_running","id":"e","processed_at":"2026-11-02T09:00:02Z"}`: `["m4","Baker","a1","4",{"shift":"night"},` + times,
	} {
		s := logtest.Text(log).One(t)
		report, err := json.Marshal(s.Ledger.Report(s.Row.Summary))
		testkit.Must(t, err)
		testkit.Equal(t, gjson.GetBytes(report, "[directory,branch,model,agent,agent_id,agent_version,metadata,created_at,last_event_at]").Raw, want)
	}
}

func idsIn(t *testing.T, content files) (ids []string) {
	_, log := logtest.Open(t, feed.Files{Paths: []string{directory(t, content) + "/p.jsonl"}})
	for i := range log.Len() {
		ids = append(ids, log.Event(i).ID)
	}
	return ids
}

func TestAnEventKeepsItsIDWhenAnyFileGrows(t *testing.T) {
	own := transcript("p").asks("Bake").uses("a", "Agent", `{"prompt":"Weigh"}`).at(20).gets("a", false, "").runs("knead").says("Baked.").asks("Slice").says("Sliced.")
	child := subAgent("p", "a1").at(3).asks("Weigh").runs("weigh").says("2 kg")
	upTo := func(ownLines, childLines int) files {
		return files{
			"p.jsonl":                    (&writtenLog{lines: own.lines[:ownLines]}).String(),
			"p/subagents/agent-a1.jsonl": (&writtenLog{lines: child.lines[:childLines]}).String(),
		}
	}
	whole := idsIn(t, upTo(len(own.lines), len(child.lines)))
	for ownLines := 2; ownLines <= len(own.lines); ownLines++ {
		for childLines := range len(child.lines) + 1 {
			for _, id := range idsIn(t, upTo(ownLines, childLines)) {
				// A sub-agent whose last reply is missing is ended by its call's result instead.
				if !slices.Contains(whole, id) && id != "rec_3_thread_status_idle" {
					t.Errorf("with %d and %d lines there is an event %s, which the whole log lacks", ownLines, childLines, id)
				}
			}
		}
	}
	testkit.Equal(t, slices.Contains(whole, "rec_6_status_idle"), true)
}
