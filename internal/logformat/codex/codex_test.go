package codex_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/logformat/codex"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/model"
)

// The records here are written examples. The real ones are tested in logfile.

func event(kind, more string) string {
	return `{"type":"event_msg","payload":{"type":"` + kind + `"` + more + `}}`
}

func item(kind, more string) string {
	return `{"type":"response_item","payload":{"type":"` + kind + `","call_id":"c"` + more + `}}`
}

func function(name, arguments string) string {
	return item("function_call", `,"name":"`+name+`","arguments":`+strconv.Quote(arguments))
}

func custom(name, input string) string {
	return item("custom_tool_call", `,"name":"`+name+`","input":`+strconv.Quote(input))
}

const (
	header    = `{"type":"session_meta","payload":{"id":"s"}}`
	execStart = `{"type":"thread.started","thread_id":"s"}`
	execEnd   = `{"type":"turn.completed"}`
	oldHeader = `{"id":"s","timestamp":"2025-08-01T00:00:00Z","instructions":null}`
)

var (
	started, complete = event("task_started", ""), event("task_complete", "")
	answer            = event("agent_message", `,"message":"ok"`)
)

var stories = []struct {
	name    string
	records []string
	want    model.State
}{
	{"only a header", []string{header}, model.New},
	{"an answer is no end", []string{header, started, answer}, model.Running},
	{"a turn", []string{header, started, answer, complete, event("novel", ""), `{"type":"novel"}`}, model.Finished},
	{"no header", []string{started, answer, complete}, model.Finished},
	{"an abort", []string{header, started, event("turn_aborted", "")}, model.Interrupted},
	{"an end with an error", []string{header, started, event("task_complete", `,"error":{"message":"no"}`)}, model.Failed},
	{"an error, then an end", []string{header, started, event("error", `,"message":"no"`), complete}, model.Failed},
	{"an error that it got over", []string{header, started, event("error", ""), answer, complete}, model.Finished},
	{"a retry", []string{header, started, event("stream_error", "")}, model.Retrying},
	{"the oldest files mark no end", []string{oldHeader, `{"record_type":"state"}`, `{"type":"message","role":"assistant","content":[{"text":"ok"}]}`}, model.Running},
	{"exec", []string{execStart, execEnd}, model.Finished},
	{"exec, resumed", []string{execStart, execEnd, execStart}, model.Running},
	{"exec reconnects", []string{execStart, `{"type":"error","message":"Reconnecting... 1/5"}`}, model.Retrying},
}

func TestStates(t *testing.T) {
	for _, story := range stories {
		if row, _ := logtest.Records(t, story.records...); row.State != story.want {
			t.Errorf("%s: got %s: %s", story.name, row.State, row.Reason)
		}
	}
}

const twoFiles = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ f\n same\n-old\n+new\n@@\n+more\n*** Delete File: c\n*** End Patch"

var calls = map[string]string{
	function("shell", `{"command":["bash","-lc","ls | wc"],"workdir":"/w"}`): `bash {"command":"ls | wc","workdir":"/w"}`,
	function("shell", `{"command":["rm","a b"]}`):                            `bash {"command":"rm 'a b'"}`,
	function("exec_command", `{"cmd":"ls","yield_time_ms":1}`):               `bash {"command":"ls"}`,
	item("local_shell_call", `,"action":{"type":"exec","command":["ls"]}`):   `bash {"command":"ls"}`,
	function("mcp__git__run", `{"command":"log"}`):                           `git/run {"command":"log"}`,
	function("update_plan", `{broken`):                                       `update_plan {"input":"{broken"}`,
	custom("exec", `tools.exec_command({cmd:"ls"})`):                         `exec {"script":"tools.exec_command({cmd:\"ls\"})"}`,
	custom("exec", `tools.exec_command({cmd:"ls"+x})`):                       `exec {"script":"tools.exec_command({cmd:\"ls\"+x})"}`,
	custom("apply_patch", "*** Begin Patch\n*** Add File: a\n+x\n"):          `write {"file_path":"a","content":"x\n"}`,
	custom("apply_patch", "*** Begin Patch\nprose"):                          `apply_patch {"input":"*** Begin Patch\nprose"}`,
	custom("apply_patch", twoFiles): `edit {"file_path":"a","old_string":"same\nold\n","new_string":"same\nnew\n","move_to":"b",` +
		`"more_edits":[{"file_path":"a","old_string":"","new_string":"more\n"},{"file_path":"c","change":"delete"}]}`,
}

func TestCallsTakeTheProtocolsShape(t *testing.T) {
	for record, want := range calls {
		_, log := logtest.Records(t, header, record)
		e := log.Event(log.Len() - 1)
		testkit.Equal(t, e.AsCall().Name()+" "+e.Input(), want)
		testkit.Equal(t, e.ID, "c")
	}
	_, log := logtest.Records(t, execStart, `{"type":"item.started","item":{"id":"i","type":"command_execution","command":"/bin/zsh -lc 'ls -l'"}}`)
	testkit.Equal(t, log.Event(log.Len()-1).Input(), `{"command":"ls -l"}`)
}

func TestOutputsSayWhatFailedAndWhatWasDenied(t *testing.T) {
	for output, want := range map[string]string{
		"exec command rejected by user":                                    "true deny",
		"Exit code: 0\nOutput:\nlog: rejected by user":                     " ",
		"Chunk ID: 1\nWall time: 1 s\nProcess exited with code 2\nOutput:": "true ",
		`{"output":"x","metadata":{"exit_code":1}}`:                        "true ",
		`{"output":"x","metadata":{"exit_code":0}}`:                        " ",
	} {
		_, log := logtest.Records(t, header, function("shell", `{"command":"ls"}`), item("function_call_output", `,"output":`+strconv.Quote(output)))
		testkit.Equal(t, fmt.Sprint(log.Event(log.Len()-1).Field("is_error"), " ", facts.LedgerOf(log).Reports()[0].Verdict.Value), want)
	}
}

func TestMessagesAndTokensCountOnce(t *testing.T) {
	again := item("message", `,"role":"assistant","content":[{"text":"ok"}]`)
	total := func(input, output int) string {
		return event("token_count", fmt.Sprintf(`,"info":{"total_token_usage":{"input_tokens":%d,"cached_input_tokens":4,"output_tokens":%d}}`, input, output))
	}
	_, log := logtest.Records(t, header, started, answer, again, total(10, 1), total(10, 1), event("token_count", `,"info":null`), answer, again, total(30, 5))
	testkit.Equal(t, len(logtest.OfType(log, model.AgentMessage)), 2)
	testkit.Equal(t, *facts.LedgerOf(log).Tokens(), model.Tokens{Input: 26, CacheRead: 4, Output: 5})
}

func FuzzReaders(f *testing.F) {
	for _, story := range stories {
		f.Add(strings.Join(story.records, "\n"))
	}
	for record := range calls {
		f.Add(header + "\n " + strings.Replace(header, `"s"`, `"child"`, 1) + "\n " + record + "\n" + item("function_call_output", `,"output":"Exit code: 1"`))
	}
	f.Add(execStart + "\n" + `{"type":"item.completed","item":{"type":"file_change","changes":[{"path":"a"}],"status":"declined"}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		logtest.CheckTranslation(t, codex.Rollout, []byte(lines))
		logtest.CheckTranslation(t, codex.Exec, []byte(lines))
	})
}
