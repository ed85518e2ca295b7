package logfile_test

import (
	"strings"
	"testing"

	"blaiseboard/feed"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
)

func TestACodexCallIsOKOnlyWhereItsLogShowsThat(t *testing.T) {
	start := func() *writtenLog { return rolloutOf(0, "s", `,"history_mode":"paginated"`).begins("t1") }
	const running = "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n"
	const rejected = `exec_command failed: CreateProcess { message: "Rejected(\"`
	ran := func(id, command, more string) string {
		return `"type":"CommandExecution","id":"` + id + `","command":["sh","-c","` + command + `"],` + more
	}
	slowScript := func() *writtenLog {
		return start().script("x", "…").hears("x", "Script running with cell ID 3\n").calls("w", "wait", `{"cell_id":"3"}`).hears("w", scriptDone, `{"chunk_id":"a","session_id":7}`)
	}
	for name, story := range map[string]struct {
		log  *writtenLog
		want string
	}{
		"a heading with the command": {start().execs("mix", "Command: sh -c mix\nChunk ID: 1\nProcess exited with code 3\nOutput:\n"), "mix failed"},
		"an exit code in the output": {start().execs("mix", exit0+"Process exited with code 3"), "mix ok"},
		"no exit code":               {start().execs("mix", "mixed"), "mix unknown"},
		"still running":              {start().execs("mix", running), "mix unknown"},
		"its end comes later":        {start().execs("mix", running).event("exec_command_end", `,"call_id":"mix","exit_code":3`), "mix failed"},
		"its end comes first":        {start().completed(ran("mix", "mix", `"exit_code":3`)).execs("mix", "mixed"), "mix failed"},
		"a poll sees its end":        {start().execs("mix", running).calls("p", "write_stdin", `{"session_id":7}`).hears("p", exit0), "mix ok; write_stdin ok"},
		"a poll that fails":          {start().calls("p", "write_stdin", `{"session_id":7}`).hears("p", "write_stdin failed: gone"), "write_stdin failed"},
		"aborted":                    {start().execs("mix", "Wall time: 2.0 seconds\naborted by user"), "mix interrupted"},
		"its dialog is cancelled":    {start().execs("mix", "aborted by user").completed(ran("mix", "mix", `"status":"declined"`)), "mix interrupted"},
		"with the record first": {
			start().calls("mix", "exec_command", `{"cmd":"mix"}`).completed(ran("mix", "mix", `"status":"declined"`)).hears("mix", "aborted by user"), "mix interrupted",
		},
		"the reviewer refuses":       {start().execs("mix", "This action was rejected due to unacceptable risk.\nReason: no"), "mix blocked by policy"},
		"a rule refuses":             {start().execs("mix", rejected+"`mix` rejected: policy forbids it"), "mix blocked by policy"},
		"the person refuses":         {start().execs("mix", rejected+"rejected by user"), "mix denied by person"},
		"a server's error":           {start().calls("m", "mcp__oven__heat", "{}").event("mcp_tool_call_end", `,"call_id":"m","result":{"Ok":{"isError":true}}`).hears("m", "[]"), "oven/heat failed"},
		"a server's bare output":     {start().calls("m", "mcp__oven__heat", "{}").hears("m", "[]"), "oven/heat unknown"},
		"a script's text is no call": {start().script("x", `if (0) tools.exec_command({cmd:"burn"})`).hears("x", scriptDone), "exec ok"},
		"what a script ran is":       {start().script("x", "…").completed(ran("e1", "mix", `"exit_code":0.0`)).hears("x", scriptDone), "exec ok; mix ok"},
		"and may fail":               {start().script("x", "…").completed(ran("e1", "mix", `"exit_code":2`)).hears("x", scriptDone), "exec failed; mix failed"},
		"with only a printed code":   {start().script("x", "…").hears("x", scriptDone, `{"chunk_id":"a","exit_code":2}`), "exec failed"},
		"or be denied":               {start().script("x", "…").completed(ran("e1", "mix", `"status":"declined"`)).hears("x", "Script failed", "Script error:\nrejected by user"), "exec failed; mix denied by person"},
		"or go on":                   {slowScript(), "exec unknown; wait unknown"},
		"until a poll":               {slowScript().script("y", "tools.write_stdin({session_id: 7})").hears("y", scriptDone, `{"chunk_id":"b","exit_code":1}`), "exec failed; wait unknown; exec failed"},
		"or the record of its end":   {slowScript().completed(ran("e1", "mix", `"process_id":"7","exit_code":0`)), "exec ok; wait unknown; mix ok"},
		"a script's patch": {
			start().script("x", "…").completed(`"type":"FileChange","id":"e1","status":"completed","changes":{"/menu":{"type":"update","unified_diff":"@@ -1 +1 @@\n-a\n+b\n"}}`).hears("x", scriptDone),
			"exec ok; edit ok, changed /menu",
		},
	} {
		t.Run(name, func(t *testing.T) {
			checkTold(t, files{"rollout-s.jsonl": story.log.ends("Done.").String()}, `s finished "Done.", `+story.want)
		})
	}
}

func TestCodexTurnsEndAsTheyDid(t *testing.T) {
	start := func() *writtenLog { return rolloutOf(0, "s", "").begins("t1") }
	const usage = `"response_id":"r1","usage":{"input_tokens":10,"output_tokens":1}`
	for want, log := range map[string]*writtenLog{
		`unknown ""`:                    start().event("task_complete", `,"last_agent_message":null`),
		`budget_reached ""`:             start().event("turn_aborted", `,"reason":"budget_limited"`),
		`running "", 10/1`:              start().line("token_usage_record", usage),
		`finished "Once.", 10/1`:        start().line("token_usage_record", usage).counts(1).ends("Once."),
		`finished "One.", 1 taken back`: start().ends("One.").begins("t2").ends("Two.").event("thread_rolled_back", `,"num_turns":1`),
		`finished "Left.", mix ok`:      start().ends("Left.").completed(`"type":"CommandExecution","id":"e1","command":["mix"],"exit_code":0`),
	} {
		checkTold(t, files{"rollout-s.jsonl": log.String()}, "s "+want)
	}
}

func TestCodexFamiliesCountNothingTwice(t *testing.T) {
	parent := func() *writtenLog {
		return rolloutOf(0, "p", "").begins("t1").execs("knead", exit0).counts(1).ends("Baked.")
	}
	const ofParent = `,"forked_from_id":"p","source":{"subagent":{"thread_spawn":{"parent_thread_id":"p"}}}`
	const parentAlone = `p finished "Baked.", 10/1, knead ok`
	t.Run("a fork", func(t *testing.T) {
		fork := rolloutOf(60, "f", `,"forked_from_id":"p"`).copies(parent()).begins("t2").counts(2).ends("Sliced.")
		checkTold(t, files{"rollout-f.jsonl": fork.String(), "rollout-p.jsonl": parent().String()}, `f finished "Sliced.", 10/1, from p`, parentAlone)
	})
	t.Run("a fork alone, whose ids hold their times", func(t *testing.T) {
		const before, id, after = "01a20000-0001-7000", "01a20000-0002-7000", "01a20000-0003-7000"
		fork := rolloutOf(60, id, `,"forked_from_id":"p"`).begins(before).execs("knead", exit0).counts(1).ends("Baked.").begins(after).counts(2).ends("Sliced.")
		checkTold(t, files{"rollout-f.jsonl": fork.String()}, id+` finished "Sliced.", 10/1, from p`)
	})
	t.Run("two sub-agents with equal totals", func(t *testing.T) {
		child := func(id string) string {
			return rolloutOf(60, id, ofParent).copies(parent()).begins("t" + id).counts(2).ends("2 kg").String()
		}
		checkTold(t, files{"rollout-a.jsonl": child("a"), "rollout-b.jsonl": child("b"), "rollout-p.jsonl": parent().String()},
			`p finished "Baked.", 30/3, knead ok, thread sub-agent finished, thread sub-agent finished`)
	})
	t.Run("a copied abort is the parent's", func(t *testing.T) {
		child := rolloutOf(3, "a", ofParent+`,"subagent_history_start_ordinal":4`).begins("t1").event("turn_aborted", "").begins("t2").ends("2 kg")
		checkTold(t, files{"rollout-a.jsonl": child.String(), "rollout-p.jsonl": rolloutOf(0, "p", "").begins("t1").at(60).ends("Baked.").String()},
			`p finished "Baked.", thread sub-agent finished`)
	})
	t.Run("a sub-agent that died with an earlier turn", func(t *testing.T) {
		checkTold(t, files{
			"rollout-a.jsonl": rolloutOf(3, "a", ofParent).begins("t9").String(),
			"rollout-p.jsonl": rolloutOf(0, "p", "").begins("t1").at(60).begins("t2").ends("Baked.").String(),
		}, `p finished "Baked.", thread sub-agent unknown`)
	})
	t.Run("a guardian", func(t *testing.T) {
		guardian := rolloutOf(60, "g", `,"parent_thread_id":"p","source":{"subagent":{"other":"guardian"}}`).begins("t2").counts(1).ends("Allow")
		checkTold(t, files{"rollout-g.jsonl": guardian.String(), "rollout-p.jsonl": parent().String()}, `p finished "Baked.", 20/2, knead ok, thread guardian finished`)
	})
	t.Run("a revert", func(t *testing.T) {
		later := rolloutOf(60, "p", `,"history_base":{"end_ordinal_exclusive":8}`).begins("t3").counts(2).ends("Sliced.")
		checkTold(t, files{
			"01/rollout-1-p.jsonl":   parent().begins("t2").execs("burn", exit0).counts(2).ends("Burnt.").String(),
			"02/rollout-2-p_2.jsonl": strings.Replace(later.String(), `"ordinal":0`, `"ordinal":8`, 1),
		}, `p finished "Sliced.", 30/3, knead ok; burn ok, 1 taken back`)
	})
}

func TestCodexsListOfNamesGivesTheTitle(t *testing.T) {
	dir := directory(t, files{
		"session_index.jsonl":                 `{"id":"s","thread_name":"Old"}` + "\n" + `{"id":"s","thread_name":"Rye"}` + "\n",
		"sessions/2026/11/02/rollout-s.jsonl": rolloutOf(0, "s", "").begins("t1").String(),
	})
	for _, path := range []string{dir, dir + "/sessions"} {
		testkit.Equal(t, logtest.Files(path).One(t).Row.Title, "Rye")
	}
}

func TestTheLaterFileOfARevertNamesTheFirst(t *testing.T) {
	later := rolloutOf(60, "p", `,"history_base":{"end_ordinal_exclusive":8}`).begins("t3").ends("Sliced.")
	dir := directory(t, files{
		"rollout-1-p.jsonl":   rolloutOf(0, "p", "").begins("t1").ends("Baked.").String(),
		"rollout-2-p_2.jsonl": strings.Replace(later.String(), `"ordinal":0`, `"ordinal":8`, 1),
	})
	for path, want := range map[string]bool{dir: false, dir + "/rollout-2-p_2.jsonl": true} {
		var warnings string
		sessions, err := feed.Files{Paths: []string{path}, Warn: func(text string) { warnings += text }}.Sessions()
		testkit.Must(t, err)
		sessions.Close()
		testkit.Equal(t, strings.Contains(warnings, "rollout-1-p.jsonl for the whole session"), want)
	}
}
