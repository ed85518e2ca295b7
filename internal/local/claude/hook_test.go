package claude

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/presence"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func signalHook(t *testing.T, wait agent.Wait, signal syscall.Signal) {
	pid, err := strconv.Atoi(strings.Split(wait.ID, "-")[0])
	testkit.Must(t, err)
	testkit.Must(t, syscall.Kill(pid, signal))
}

func TestOfManyBoardsAnswersTheHookTakesOne(t *testing.T) {
	r := connected(t)
	r.says(nil)
	printed := r.asks(fields{"tool_name": "mcp__db__query"})
	wait := r.waits(1)[0]
	testkit.Equal(t, []string{wait.Server, wait.Tool, string(wait.Input)}, []string{"db", "query", `{"command":"make && make install"}`})
	folder, err := os.Stat(filepath.Join(string(r.folder), "calls"))
	testkit.Must(t, err)
	testkit.Equal(t, folder.Mode().Perm(), 0o700)
	testkit.Equal(t, isClosed(r.Answer(t.Context(), "another-session", wait.ID, allow)), true)
	testkit.Equal(t, isClosed(r.Answer(t.Context(), sessionID, "../calls/"+wait.ID, allow)), true)

	var boards sync.WaitGroup
	var winner, taken atomic.Int64
	for i := range int64(8) {
		boards.Go(func() {
			err := New(r.config).Answer(t.Context(), sessionID, wait.ID, agent.Answer{Verdict: model.Deny, Reason: fmt.Sprint("board ", i)})
			if !isClosed(err) {
				taken.Add(1)
				winner.Store(i)
			}
		})
	}
	boards.Wait()
	testkit.Equal(t, taken.Load(), 1)
	want := `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"board %d"}}}` + "\n"
	testkit.Equal(t, printed(), fmt.Sprintf(want, winner.Load()))
}

func TestAVerdictReachesOnlyItsOwnOfTwoIdenticalCalls(t *testing.T) {
	r := connected(t)
	r.says(nil)
	first := r.asks(nil)
	testkit.Equal(t, r.waits(1)[0].MayBeAnswered, false)
	second := r.asks(nil)
	waits := r.waits(2)
	testkit.Equal(t, waits[0].MayBeAnswered && waits[1].MayBeAnswered, true)
	testkit.Must(t, r.answer(waits[1], allow))
	testkit.Equal(t, decisionIn(second()), `{"behavior":"allow"}`)
	testkit.Equal(t, isClosed(r.answer(waits[1], allow)), true)
	testkit.Must(t, r.answer(waits[0], agent.Answer{Verdict: model.Deny}))
	testkit.Equal(t, decisionIn(first()), `{"behavior":"deny","message":"The user denied this call."}`)
}

func TestTheHookLetsGoInSilence(t *testing.T) {
	for name, happen := range map[string]func(*rig, agent.Wait){
		"a Yes in the terminal": func(r *rig, _ agent.Wait) { r.says(fields{"status": "busy"}) },
		"/clear":                func(r *rig, _ agent.Wait) { r.says(fields{"sessionId": "another"}) },
		"a broken file":         func(r *rig, _ agent.Wait) { r.write(r.sessionFile(), "{") },
		"kill -9 of the agent":  func(r *rig, _ agent.Wait) { testkit.Must(r.t, r.shell.Process.Kill()) },
		"SIGTERM":               func(r *rig, wait agent.Wait) { signalHook(r.t, wait, syscall.SIGTERM) },
		"disconnect":            func(r *rig, _ agent.Wait) { testkit.Must(r.t, r.Disconnect()) },
	} {
		t.Run(name, func(t *testing.T) {
			r := connected(t)
			r.says(nil)
			printed := r.asks(nil)
			wait := r.waits(1)[0]
			happen(r, wait)
			testkit.Equal(t, printed(), "")
			testkit.Equal(t, isClosed(r.answer(wait, allow)), true)
		})
	}
}

func TestAKilledHookLeavesAWaitForTheTerminal(t *testing.T) {
	r := connected(t)
	r.says(nil)
	printed := r.asks(nil)
	wait := r.waits(1)[0]
	signalHook(t, wait, syscall.SIGKILL)
	testkit.Equal(t, printed(), "")
	r.waits(0)
	testkit.Equal(t, isClosed(r.answer(wait, allow)), true)
	testkit.Eventually(t, "the row waits", func() bool { return r.live()[0].Status == agent.Waiting })
	testkit.Contains(t, r.live()[0].NoAnswer, "only in its terminal")

	// Its hook has run, so it has the plugin, however old it is.
	r.says(fields{"startedAt": time.Now().Add(-time.Hour).UnixMilli()})
	testkit.Eventually(t, "the row waits", func() bool { return r.live()[0].Status == agent.Waiting })
	testkit.Contains(t, r.live()[0].NoAnswer, "only in its terminal")
}

func TestASuspendedHookHoldsUpNoOtherCall(t *testing.T) {
	r := connected(t)
	r.says(nil)
	r.asks(nil)
	suspended := r.waits(1)[0]
	signalHook(t, suspended, syscall.SIGSTOP)
	// Its threads may run on for a moment, and offer the call once more.
	testkit.Eventually(t, "the hook has stopped", func() bool {
		r.Agent = New(r.config)
		return len(r.live()[0].Waits) == 0
	})
	r.Agent = New(r.config)
	r.asks(fields{"tool_name": "Edit"})
	testkit.Equal(t, r.waits(1)[0].Tool, "edit")
	signalHook(t, suspended, syscall.SIGCONT)
	r.waits(2)
}

func TestTheHookHoldsOnlyACallThatItUnderstandsInATerminal(t *testing.T) {
	r := connected(t)
	r.says(nil)
	for _, stdin := range []string{"", "null", "[1]", `{"command":"ls","conversation_id":"x"}`, `{"tool_input":"` + strings.Repeat("x", 9<<20)} {
		testkit.Equal(t, r.hookWith(stdin)(), "")
	}
	for _, odd := range []fields{
		{"hook_event_name": "PreToolUse"}, {"session_id": "another"}, {"tool_input": "ls"}, {"tool_name": 3},
		{"tool_name": "AskUserQuestion"}, {"tool_name": "AskUserQuestion", "tool_input": json.RawMessage(`{"questions":[{"question":"Why?"}]}`)},
	} {
		testkit.Equal(t, r.asks(odd)(), "")
	}
	for _, entrypoint := range []string{"sdk-cli", "sdk-ts", ""} {
		r.says(fields{"entrypoint": entrypoint, "kind": "interactive"})
		testkit.Equal(t, r.asks(nil)(), "")
	}
}

func TestAProcessUnderTheAgentCannotAnswer(t *testing.T) {
	r := connected(t)
	r.says(nil)
	printed := r.asks(nil)
	wait := r.waits(1)[0]
	line := fmt.Sprintf("%s allow %s %s %s", quoted(os.Args[0]), quoted(r.home), quoted(r.state), wait.ID)
	testkit.Contains(t, r.run(line)(), agent.ErrOwnProcess.Error())
	testkit.Contains(t, outside(t, line, fmt.Sprint("CLAUDE_PID=", r.shell.Process.Pid)), agent.ErrOwnProcess.Error())
	testkit.Contains(t, outside(t, line, "CLAUDE_PID=1"), "<nil>")
	testkit.Equal(t, decisionIn(printed()), `{"behavior":"allow"}`)
}

func TestAHiddenDialogIsHeldOnlyWhileAPersonIsAtABoard(t *testing.T) {
	r := connected(t)
	r.says(fields{"status": "busy"})
	r.write("log/subagents/agent-back.meta.json", `{"requestShape":"background"}`)
	r.write("log/subagents/agent-fore.meta.json", `{"requestShape":"foreground"}`)
	testkit.Equal(t, r.asks(fields{"agent_id": "back"})(), "")

	person := presence.Start(r.state)
	defer person.Close()
	person.Focus(true)
	testkit.Eventually(t, "the person is seen", func() bool { return presence.Anyone(r.state) })
	printed := r.asks(fields{"agent_id": "back", "agent_type": "Explore"})
	wait := r.waits(1)[0]
	testkit.Equal(t, []any{r.live()[0].Status, wait.Thread, wait.Asker}, []any{agent.Working, "back", "Explore"})
	person.Focus(false)
	testkit.Equal(t, printed(), "")

	// That dialog now keeps the session waiting, whatever is answered in another.
	r.says(nil)
	r.asks(fields{"agent_id": "fore"})
	testkit.Equal(t, r.waits(1)[0].MayBeAnswered, true)
}

func TestQuestionsAndPlansTakeAnOptionAndNoPlainAllow(t *testing.T) {
	r := connected(t)
	r.says(nil)
	pick := func(id string) agent.Answer { return agent.Answer{Verdict: model.Allow, Option: id} }
	const questions = `[{"question":"Colour?","options":[{"label":"Red","description":"warm"},{"label":"Blue"}]},` +
		`{"question":"Sizes?","multiSelect":true,"options":[{"label":"S"},{"label":"M"},{"label":"L"}]}]`
	printed := r.asks(fields{"tool_name": "AskUserQuestion", "tool_input": json.RawMessage(`{"questions":` + questions + `}`)})
	colour := r.waits(1)[0]
	testkit.Equal(t, colour.Options, []model.Option{{ID: "1", Name: "Red", Description: "warm"}, {ID: "2", Name: "Blue"}})
	for _, unfit := range []agent.Answer{allow, pick("3"), {Verdict: "maybe", Option: "1"}} {
		testkit.Contains(t, fmt.Sprint(r.answer(colour, unfit)), "does not fit")
	}
	testkit.Must(t, r.answer(colour, pick("2")))
	testkit.Equal(t, isClosed(r.answer(colour, pick("1"))), true)
	sizes := r.waits(1)[0]
	testkit.Equal(t, len(sizes.Options), 7)
	testkit.Equal(t, string(sizes.Input), `{"question":"Sizes? (2 of 2)"}`)
	testkit.Equal(t, []any{string(sizes.Whole), sizes.Opened}, []any{`{"questions":` + questions + `}`, colour.Opened})
	testkit.Must(t, r.answer(sizes, pick("1+3")))
	testkit.Equal(t, decisionIn(printed()), `{"behavior":"allow","updatedInput":{"answers":{"Colour?":"Blue","Sizes?":"S, L"},"questions":`+questions+`}}`)

	printed = r.asks(fields{"tool_name": "ExitPlanMode", "tool_input": fields{"plan": "Paint it."}})
	plan := r.waits(1)[0]
	testkit.Contains(t, fmt.Sprint(r.answer(plan, allow)), "does not fit")
	testkit.Must(t, r.answer(plan, pick(plan.Options[0].ID)))
	testkit.Contains(t, decisionIn(printed()), `"updatedInput":{"plan":"Paint it."}`, `"mode":"default"`)
}
