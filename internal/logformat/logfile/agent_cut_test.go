package logfile_test

import (
	"fmt"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/model"
)

func claudeRecord(kind, message string) string {
	return `{"sessionId":"s","timestamp":"2026-11-02T09:00:00Z","type":"` + kind + `","message":` + message + "}"
}

func codexRecord(kind, payload string) string {
	return `{"timestamp":"2026-11-02T09:00:00Z","type":"` + kind + `","payload":` + payload + "}"
}

// writtenLogs are examples of two turns each. A line after which the agent's work is done ends in a space.
var writtenLogs = map[string][]string{
	"Claude Code": {
		claudeRecord("user", `{"content":"Run the tests"}`),
		claudeRecord("assistant", `{"id":"m1","content":[{"type":"text","text":"I will."}],"stop_reason":"tool_use"}`),
		claudeRecord("assistant", `{"id":"m1","content":[{"type":"tool_use","id":"c1","name":"Bash","input":{"command":"make test"}}],"stop_reason":"tool_use"}`),
		claudeRecord("user", `{"content":[{"type":"tool_result","tool_use_id":"c1","content":"ok"}]}`),
		claudeRecord("assistant", `{"id":"m2","content":[{"type":"text","text":"They pass."}],"stop_reason":"end_turn"}`) + " ",
		claudeRecord("user", `{"content":"Thanks"}`),
		claudeRecord("assistant", `{"id":"m3","content":[{"type":"text","text":"Gladly."}],"stop_reason":"end_turn"}`) + " ",
	},
	"Codex": {
		codexRecord("session_meta", `{"id":"s"}`),
		codexRecord("event_msg", `{"type":"task_started"}`),
		codexRecord("event_msg", `{"type":"user_message","message":"Run the tests"}`),
		codexRecord("response_item", `{"type":"function_call","call_id":"c1","name":"exec_command","arguments":"{\"cmd\":\"make test\"}"}`),
		codexRecord("response_item", `{"type":"function_call_output","call_id":"c1","output":"ok"}`),
		codexRecord("response_item", `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"They pass."}]}`),
		codexRecord("event_msg", `{"type":"task_complete"}`) + " ",
		codexRecord("event_msg", `{"type":"task_started"}`),
		codexRecord("event_msg", `{"type":"user_message","message":"Thanks"}`),
		codexRecord("response_item", `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Gladly."}]}`),
		codexRecord("event_msg", `{"type":"task_complete"}`) + " ",
	},
}

func TestWrittenLogsOfOtherAgentsGiveTheirAnswers(t *testing.T) {
	for agent, lines := range writtenLogs {
		session := logtest.Text(strings.Join(lines, "\n")).One(t)
		calls := session.Ledger.Reports()
		testkit.Equal(t, len(calls), 1)
		got := fmt.Sprint(agent, ": ", session.Row.State, ", ", calls[0].Tool.Value, " ", calls[0].Brief.Value, ", ", session.Ledger.LastMessage())
		testkit.Equal(t, got, agent+": finished, bash make test, Gladly.")
	}
}

func TestALogThatIsCutAtAnyByteIsFinishedOnlyBetweenTurns(t *testing.T) {
	for agent, lines := range writtenLogs {
		for whole := 1; whole < len(lines); whole++ {
			next := strings.TrimSpace(lines[whole])
			for torn := range len(next) {
				read := logtest.Text(strings.Join(lines[:whole], "\n") + "\n" + next[:torn])
				testkit.Must(t, read.Err)
				row := read.Sessions[0].Row
				if (row.State == model.Finished) != strings.HasSuffix(lines[whole-1], " ") {
					t.Fatalf("%s, cut after %d lines and %d bytes, is %s", agent, whole, torn, row.State)
				}
			}
		}
	}
}
