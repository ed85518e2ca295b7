//go:build unix

package main

import (
	"testing"

	"blaiseboard/internal/testkit"
)

func TestExportReplacesNoFileWithoutForce(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "", waits...)
	s.Write("shift.jsonl", "a recording")
	testkit.Contains(t, s.sh(1, "export s -o shift.jsonl"), "shift.jsonl exists", "--force")
	testkit.Equal(t, s.Read("shift.jsonl"), "a recording")
	s.sh(0, "export s -o shift.jsonl --force")
	testkit.Contains(t, s.Read("shift.jsonl"), "requires_action")
}

func TestDoctorAndAllowAgreeWithNoHome(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "", waits...)
	s.Env = append(s.Env, "HOME=", "XDG_STATE_HOME=")
	const cause = "neither HOME nor XDG_STATE_HOME is set"
	testkit.Contains(t, s.sh(1, "doctor"), cause)
	testkit.Contains(t, s.sh(0, "allow s c1 2>&1"), cause)
}

func TestRulesTestNamesARuleThatMatchedNothing(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "", waits...)
	s.Write("rules.yml", "rules:\n  - {verdict: allow, tool: bash, command: make}\n  - {name: keys, verdict: deny, tool: raed, path: secrets}\n")
	testkit.Contains(t, s.sh(0, "rules test --config rules.yml"), "Matched nothing: 1 rule\n  \"keys\": deny raed secrets\n")
}

func TestRulesTestKnowsTheDirectoryOfAnAgentsOwnLog(t *testing.T) {
	s := newScript(t)
	const record = `{"sessionId":"s","cwd":"/srv/shop","timestamp":"2026-11-02T09:00:00Z",`
	s.Write("s.jsonl", record+`"type":"user","uuid":"u","message":{"role":"user","content":"Fix it"}}`+"\n"+
		record+`"type":"assistant","uuid":"a","parentUuid":"u","message":{"id":"m","role":"assistant","content":[`+
		`{"type":"tool_use","id":"c","name":"Edit","input":{"file_path":"/srv/shop/tax/a.py","old_string":"a","new_string":"b"}}]}}`+"\n")
	s.Write("rules.yml", "rules:\n  - {verdict: allow, tool: edit, path: '**/*.py'}\n")
	testkit.Contains(t, s.sh(0, "rules test --config rules.yml s.jsonl"), "Would allow: 1 call")
}

func TestASearchTakesAFieldWithASpaceForWords(t *testing.T) {
	s := newScript(t)
	s.host.Add("s", "", "running", "usage 5", "call c0 bash allow x", "result c0 sh: 1: source: not found, state: broken")
	for _, terms := range []string{"source: not found", "'state: broken'", "source:hosted found 'cost < 2' state:running"} {
		testkit.Contains(t, s.sh(0, "search "+terms), "not found")
	}
}
