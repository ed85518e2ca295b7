package logfile_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"blaiseboard/feed"
	"blaiseboard/internal/facts"
	"blaiseboard/internal/logformat/export"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/model"
)

var realLogs = []struct {
	file                       string
	state                      model.State
	calls, threads, interrupts int
	reason                     string
	// between lists the lines after which the agent is between turns with its work done, as read from the file.
	between []int
}{
	{"claude-code/plain-turn-2.1.235", model.Finished, 0, 0, 0, "", []int{16, 17, 18, 19}},
	{"claude-code/denial-and-esc", model.Running, 2, 0, 2, "mid-turn", []int{16, 17, 18}},
	{"claude-code/api-error", model.Failed, 0, 0, 0, "malformed response", nil},
	{"claude-code/retry-429", model.Retrying, 0, 0, 1, "rate limit", []int{4, 5, 6}},
	{"claude-code/plan-approval", model.Running, 3, 0, 0, "running or waiting: ExitPlanMode", nil},
	{"claude-code/subagents-parent", model.Finished, 11, 3, 0, "", []int{15, 16}},
	{"claude-code/stream-json", model.Finished, 2, 1, 0, "", []int{30}},
	{"codex/interrupted-0.130", model.Finished, 0, 0, 1, "", []int{20}},
	{"codex/waiting-on-approval-0.147", model.Running, 2, 0, 0, "running or waiting: exec: const r = await tools.exec_command({cmd:\"printf", nil},
	{"codex/exec-json", model.Failed, 7, 0, 0, "`npm` is missing", []int{20}},
}

func TestRealLogsOfOtherAgentsGiveTheirAnswers(t *testing.T) {
	for _, want := range realLogs {
		t.Run(want.file, func(t *testing.T) {
			path := filepath.Join(logtest.Transcripts(t), want.file+".jsonl")
			explained := logtest.Files(path).One(t)
			row, log := logtest.Open(t, feed.Files{Paths: []string{path}})
			testkit.Equal(t,
				fmt.Sprint(row.State, len(explained.Ledger.Reports()), len(logtest.OfType(log, model.ThreadCreated)), len(logtest.OfType(log, model.UserInterrupt))),
				fmt.Sprint(want.state, want.calls, want.threads, want.interrupts))
			testkit.Contains(t, row.Reason, want.reason)
			testkit.Contains(t, testkit.Read(t, path), `"`+row.ID+`"`)
			testkit.Equal(t, row.Cost, model.Amount{Cents: 12 * model.Cents(strings.Count(path, "stream-json")), Known: strings.Contains(path, "stream-json")})
			answers := logtest.Answers(explained)
			testkit.Equal(t, logtest.Answers(feed.Explained{Row: row, Ledger: facts.LedgerOf(log)}), answers)

			var raw strings.Builder
			for i := range log.Len() {
				raw.Write(log.Event(i).Raw)
			}
			for record := range strings.Lines(testkit.Read(t, path)) {
				testkit.Equal(t, strings.Count(raw.String(), strings.TrimSpace(record)) > 0, true)
			}
			for _, words := range []bool{false, true} {
				var exported bytes.Buffer
				testkit.Must(t, export.Write(&exported, row.Summary, log, export.Options{Words: words}))
				testkit.Equal(t, logtest.Answers(logtest.Text(exported.String()).One(t)), answers)
			}
		})
	}
}

func TestNoRealLogThatIsCutInMidTurnReadsAsFinished(t *testing.T) {
	for _, sample := range realLogs {
		lines := slices.Collect(strings.Lines(testkit.Read(t, filepath.Join(logtest.Transcripts(t), sample.file+".jsonl"))))
		for whole := 1; whole <= len(lines); whole++ {
			cuts := []string{""}
			if whole < len(lines) {
				next := lines[whole]
				cuts = append(cuts, next[:len(next)/2], next[:len(next)-2])
			}
			for _, torn := range cuts {
				r := logtest.Text(strings.Join(lines[:whole], "") + torn)
				testkit.Must(t, r.Err)
				state := r.Sessions[0].Row.State
				if (state == model.Finished) != slices.Contains(sample.between, whole) || len(r.Warnings) != min(1, len(torn)) {
					t.Errorf("%s, %d lines and %d bytes: %s, with the warnings %q", sample.file, whole, len(torn), state, r.Warnings)
				}
			}
		}
	}
}

// turn writes a request and its answer, as a Claude Code transcript has them.
func turn(fields string, second int) string {
	head := fmt.Sprintf(`{%s,"timestamp":"2026-11-02T09:00:%02dZ",`, fields, second)
	return head + `"type":"user","message":{"content":"go"}}` + "\n" +
		head + `"type":"assistant","message":{"content":[{"type":"text","text":"done"}],"stop_reason":"end_turn"}}` + "\n"
}

func rollout(meta string, events ...string) string {
	text := `{"timestamp":"2026-11-02T09:00:00Z","type":"session_meta","payload":{` + meta + "}}\n"
	for _, kind := range events {
		text += `{"timestamp":"2026-11-02T09:00:01Z","type":"event_msg","payload":{"type":"` + kind + `"}}` + "\n"
	}
	return text
}

func TestADirectoryOfAgentsLogsOpensAsOneBoard(t *testing.T) {
	const ofParent = `"id":"child","source":{"subagent":{"thread_spawn":{"parent_thread_id":"parent"}}}`
	dir := directory(t, map[string]string{
		"p/a.jsonl":                     turn(`"sessionId":"b"`, 1) + turn(`"sessionId":"a"`, 2),
		"p/b.jsonl":                     turn(`"sessionId":"b"`, 1),
		"p/b/subagents/agent-x.jsonl":   turn(`"sessionId":"b","isSidechain":true,"agentId":"x"`, 3),
		"p/b/subagents/agent-x.json":    `{"agentType":"Explore"}`,
		"p/b/tool-results/out.json":     `[{"type":"text","text":"x"}]`,
		"p/c/subagents/agent-y.jsonl":   turn(`"sessionId":"c","isSidechain":true,"agentId":"y"`, 3),
		"p/history.jsonl":               `{"display":"go","sessionId":"a"}`,
		"q/01/rollout-parent.jsonl":     rollout(`"id":"parent"`, "task_started", "task_complete"),
		"q/02/rollout-sub-agents.jsonl": rollout(ofParent, "task_started"),
	})
	var last feed.Progress
	var warnings []string
	files := feed.Files{Paths: []string{dir}, Progress: func(p feed.Progress) { last = p }, Warn: func(text string) { warnings = append(warnings, text) }}
	sessions, err := files.Explain()
	testkit.Must(t, err)
	var got []string
	for _, s := range sessions {
		got = append(got, s.Row.ID+" "+s.Row.Reason)
	}
	testkit.Equal(t, strings.Join(got, "; "),
		"a ended its turn; b ended its turn; parent a sub-agent is working; agent-y ended its turn")
	testkit.Equal(t, last, feed.Progress{Files: 9, AllFiles: 9, Skipped: 3, Bytes: last.AllBytes, AllBytes: last.AllBytes, Done: true})
	testkit.Equal(t, len(warnings), 1)
	testkit.Contains(t, warnings[0], "skipped 3 files")

	replay, err := files.Replay()
	testkit.Must(t, err)
	defer replay.Close()
	testkit.Equal(t, len(replay.Update().Rows), len(sessions))
	testkit.Equal(t, len(logtest.OfType(replay.Log(model.SessionKey{ID: "b"}), model.ThreadMessageReceived)), 1)
}

func TestABrokenLineOfAnAgentsLogIsReportedAndReadPast(t *testing.T) {
	r := logtest.Text(turn(`"sessionId":"s"`, 1) + `{"type":"us` + "\n" + turn(`"sessionId":"s"`, 2))
	testkit.Must(t, r.Err)
	testkit.Contains(t, fmt.Sprint(r.Warnings), "stdin:3: skipped a broken line")
	testkit.Contains(t, r.Sessions[0].Row.Reason, "1 of its events could not be read")
}

func TestAFormatThatIsNotKnownGetsOneLineAndNoSuccess(t *testing.T) {
	for _, record := range []string{
		`{"type":"message","role":"user"}`, `{"type":"step.start","part":{}}`, `{"role":"user","content":"x"}`,
		`{"type":"user.message","id":"a","timestamp":"2026-11-02T09:00:00Z","data":{}}`,
		`{"type":"user","sessionId":"s","message":{"parts":[]}}`,
	} {
		for _, content := range []string{strings.Repeat(record+"\n", 100), record + "\n" + `{"type":"error"}`, "[" + record + ",\n" + record + "]"} {
			if r := logtest.Text(content); r.Err == nil || len(r.Warnings) > 0 {
				t.Errorf("%s: the error %v, and the warnings %q", record, r.Err, r.Warnings)
			}
		}
	}
}
