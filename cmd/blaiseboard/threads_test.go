//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
)

func withSubAgent(t *testing.T) *script {
	s := newScript(t)
	s.host.PageSize = 2
	session := s.host.Add("s", "Fix #1", "running", "message fix it", `session.thread_created thread=t {"agent_name":"scout"}`, "thread-running thread=t")
	session.AddThread("t", "scout", 7, "call c1 bash allow make test", `result c1 {"is_error":true}`,
		`call c2 write allow {"input":{"file_path":"a.go","content":"x\n"}}`, "result c2",
		`span.model_request_end {"model_usage":{"input_tokens":2,"output_tokens":3,"cache_read_input_tokens":4,"cache_creation_input_tokens":5}}`)
	session.Emit("thread-idle end_turn thread=t", `says {"content":"![x](https://x.example/x)"}`,
		`says {"content":"# Done\nThe key is API_KEY=hunter2hunter2.\nShip it?"}`, "usage 20", "idle end_turn")
	return s
}

func TestExplainReadsEveryThread(t *testing.T) {
	s := withSubAgent(t)
	const fields = "[calls.#.[brief,failed,decided_by],tokens,files_changed,threads]"
	testkit.Equal(t, gjson.Get(s.sh(0, "explain --json s"), fields).Raw, `[[["make test",true,"policy"],["a.go",false,"policy"]],`+
		`{"input":2,"output":3,"cache_read":4,"cache_write":5},["a.go"],`+
		`[{"id":"t","agent":"scout","parent":"sthr_primary","workflow_run":null,"state":"finished","calls":2,"cost_cents":7,"read":true}]]`)
	words := s.sh(0, "explain s")
	testkit.Contains(t, words, "2 ran unasked (bash, write)\n", "bash make test: ran unasked, and failed", "scout: finished, 2 calls, $0.07", "> Ship it?")
	testkit.Contains(t, s.sh(0, "export s | blaiseboard explain -"), "leaves out the unasked calls of 1 sub-agent", "its own log was not read")
}

func TestMarkdownForATicket(t *testing.T) {
	ticket := withSubAgent(t).sh(0, "export s --format markdown --redact")
	testkit.Contains(t, ticket, "# Fix `#1`", "## Turn 1", "> fix it", "- `bash make test` · by scout · **failed**",
		"> ```text\n> ![x](https://x.example/x)\n> ```", "> # Done", "**Stop:** ended its turn", "- `a.go` +1 −0")
	if strings.Contains(ticket, "hunter2") || strings.Contains(ticket, "leaves out") {
		t.Errorf("a secret is left, or a thread is not read:\n%s", ticket)
	}
}
