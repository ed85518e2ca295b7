package codex

import (
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/testkit"
)

func TestAWaitShowsTheEscalationOfItsOwnLoggedCall(t *testing.T) {
	log := filepath.Join(t.TempDir(), "rollout.jsonl")
	testkit.Must(t, os.WriteFile(log, []byte(
		`{"payload":{"type":"function_call","call_id":"c1","arguments":"{\"sandbox_permissions\":\"require_escalated\"}"}}`+"\n"+
			`{"payload":{"type":"function_call","call_id":"c","arguments":"{}"}}`+"\n"), 0o600))
	var book escalations
	shown := func(call, thread string) string {
		sessions := []agent.Session{{Log: log, Waits: []agent.Wait{{ID: call + thread, Call: call, Thread: thread, Tool: "bash", Input: []byte(`{"command":"make"}`)}}}}
		book.addTo(sessions, map[string]header{"sub": {path: log}})
		return string(sessions[0].Waits[0].Input)
	}
	const plain, escalated = `{"command":"make"}`, `{"command":"make","sandbox_permissions":"require_escalated"}`
	testkit.Equal(t, []string{shown("c", ""), shown("c2", ""), shown("c1", "other")}, []string{plain, plain, plain})
	testkit.Equal(t, []string{shown("c1", "sub"), shown("c1", "")}, []string{escalated, escalated})
	testkit.Must(t, os.Remove(log))
	testkit.Equal(t, shown("c1", ""), escalated)
}
