//go:build realagents

package claudecode

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/presence"
	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
	"blaiseboard/model"
	"blaiseboard/ui/internal/termtest"
)

func deny(reason string) agent.Answer { return agent.Answer{Verdict: model.Deny, Reason: reason} }
func pick(option string) agent.Answer { return agent.Answer{Verdict: model.Allow, Option: option} }

func TestRealAgentClaudeCodeTakesEachKindOfAnswer(t *testing.T) {
	r := newRig(t)
	r.connect()
	r.start(nil)

	t.Log("a command, which is asked about before it is logged")
	late := bash("echo once >> ran && true")
	late.Gap = 300 * time.Millisecond
	turn := r.play(late)
	s := r.waits(1)
	testkit.Equal(t, string(s.Waits[0].Input), `{"command":"echo once >> ran && true","description":"test"}`)
	testkit.Equal(t, []any{s.Status, s.Directory, s.Process, s.NoAnswer}, []any{agent.Waiting, r.project, r.Process.Pid, ""})
	r.See(dialog)
	testkit.Must(t, r.answer(s, 0, allow))
	testkit.Equal(t, errors.Is(r.answer(s, 0, allow), agent.ErrClosed), true)
	r.told(turn)
	testkit.Equal(t, r.file("ran"), "once\n")
	testkit.Equal(t, r.resultOf("ran && true").Get("permissionDecision.source").Str, "hook")
	testkit.Equal(t, r.board.Examine(t.Context()).Version, r.board.Examine(t.Context()).Tested)

	t.Log("an edit, denied with a reason")
	turn = r.play(mockmodel.Use("Write", map[string]any{"file_path": filepath.Join(r.project, "new"), "content": "x"}))
	testkit.Must(t, r.answer(r.waits(1), 0, deny("use make instead")))
	testkit.Contains(t, r.told(turn), "use make instead")
	testkit.Equal(t, r.file("new"), "")

	t.Log("two identical calls at once")
	fetch := mockmodel.NewCall("WebFetch", map[string]any{"url": r.url + "/page", "prompt": "x"})
	turn = r.play(mockmodel.Reply{Calls: []mockmodel.Call{fetch, fetch}})
	s = r.waits(2)
	testkit.Equal(t, s.Waits[0].MayBeAnswered, true)
	time.Sleep(1200 * time.Millisecond) // Past the time in which a hook forgives a change of status.
	testkit.Must(t, r.answer(s, 1, deny("not the second")))
	r.See("2 of 2")
	testkit.Equal(t, r.waits(1).Waits[0].ID, s.Waits[0].ID)
	testkit.Must(t, r.answer(s, 0, deny("not the first")))
	testkit.Contains(t, r.told(turn), "not the second", "not the first")

	t.Log("two questions, of which one takes several answers")
	options := func(a, b string) []map[string]string {
		return []map[string]string{{"label": a, "description": "this"}, {"label": b, "description": "that"}}
	}
	turn = r.play(mockmodel.Use("AskUserQuestion", map[string]any{"questions": []map[string]any{
		{"question": "Which colour?", "header": "Colour", "multiSelect": false, "options": options("Red", "Blue")},
		{"question": "Which sizes?", "header": "Size", "multiSelect": true, "options": options("Small", "Large")},
	}}))
	testkit.Must(t, r.answer(r.waits(1), 0, pick("2")))
	testkit.Must(t, r.answer(r.waits(1), 0, pick("1+2")))
	testkit.Contains(t, r.told(turn), "Blue", "Small, Large")

	t.Log("a plan, with each of its options")
	for _, option := range [][2]string{{"default", "manual mode on"}, {"acceptEdits", "accept edits on"}} {
		turn = r.play(mockmodel.Use("EnterPlanMode", struct{}{}))
		r.told(turn)
		file := regexp.MustCompile(`\.claude/plans/[\w-]+\.md`).FindString(r.model.Requests(turn)[1].Body)
		testkit.Must(t, disk.Replace(filepath.Join(r.home, file), []byte("# Plan\n1. Paint it.\n")))
		turn = r.play(mockmodel.Use("ExitPlanMode", struct{}{}))
		s = r.waits(1)
		testkit.Contains(t, string(s.Waits[0].Input), "Paint it.")
		testkit.Must(t, r.answer(s, 0, pick(option[0])))
		r.told(turn)
		r.See(option[1])
	}
	r.noHookError()
}

func TestRealAgentClaudeCodeKeepsItsTerminalThroughEveryMishap(t *testing.T) {
	r := newRig(t)
	r.start(nil)

	t.Log("before connect")
	turn := r.play(bash("touch a"))
	testkit.Contains(t, r.waitsInTerminal().NoAnswer, "blaiseboard connect claude")
	r.connect()
	testkit.Contains(t, r.waitsInTerminal().NoAnswer, "/reload-plugins")
	r.choose(yes, "touch a")
	r.told(turn)
	r.enter("/reload-plugins")
	r.See("Reloaded")

	t.Log("a Yes in the terminal, which the hook is not told of")
	turn = r.play(bash("touch b; until [ -e go ]; do sleep 0.1; done; env > variables"))
	s := r.waits(1)
	r.choose(yes, "touch b")
	r.until("it works", func(s agent.Session) bool { return s.Status == agent.Working && len(s.Waits) == 0 })
	r.hookEnds(s.Waits[0])
	testkit.Equal(t, errors.Is(r.answer(s, 0, deny("late")), agent.ErrClosed), true)
	testkit.Must(t, os.WriteFile(filepath.Join(r.project, "go"), nil, 0o600))
	r.told(turn)
	testkit.Contains(t, r.file("variables"), "CLAUDE_PID=", "CLAUDE_CODE_SESSION_ID="+s.ID)

	t.Log("the model menu, and a turn that ends with a command left running")
	r.enter("/model")
	testkit.Contains(t, r.waitsInTerminal().Why, "may be just a menu")
	r.Send(termtest.Esc)
	r.idle()
	turn = r.play(mockmodel.Use("Bash", map[string]any{"command": "touch bg; for i in $(seq 600); do [ -e stop ] || sleep 0.1; done", "run_in_background": true}))
	testkit.Must(t, r.answer(r.waits(1), 0, allow))
	r.told(turn)
	testkit.Contains(t, testkit.Read(t, filepath.Join(r.home, ".claude/sessions", fmt.Sprint(r.Process.Pid, ".json"))), `"shell"`)
	testkit.Must(t, os.WriteFile(filepath.Join(r.project, "stop"), nil, 0o600))
	r.See("Background command")
	r.idle()

	t.Log("Esc")
	r.play(bash("touch c"))
	s = r.waits(1)
	r.choose(termtest.Esc, "touch c")
	r.hookEnds(s.Waits[0])
	r.idle()

	t.Log("kill -9 of the hook")
	turn = r.play(bash("echo d > d"))
	testkit.Must(t, syscall.Kill(hookOf(r.waits(1).Waits[0]), syscall.SIGKILL))
	testkit.Contains(t, r.waitsInTerminal().NoAnswer, "its terminal")
	r.choose(yes, "echo d")
	r.told(turn)
	testkit.Equal(t, r.file("d"), "d\n")

	t.Log("disconnect, with a call held and then with a new one")
	turn = r.play(bash("touch e"), bash("touch f"))
	s = r.waits(1)
	r.blaiseboard("disconnect", "claude")
	r.hookEnds(s.Waits[0])
	r.choose(yes, "touch e")
	r.waitsInTerminal()
	r.choose(yes, "touch f")
	r.told(turn)
	r.noHookError()

	t.Log("/clear, and kill -9 of the agent")
	r.connect()
	r.enter("/clear")
	r.until("the id is new", func(now agent.Session) bool { return now.ID != s.ID })
	r.play(bash("echo g > g"))
	s = r.waits(1)
	r.Close()
	testkit.Equal(t, len(r.live()), 0)
	r.hookEnds(s.Waits[0])
	testkit.Equal(t, r.file("g"), "")

	t.Log("claude -p is not held, though it has a terminal session's variables")
	headless := realagents.ClaudeCode(t, r.home, r.project, r.url, "-p", r.model.Script("print", bash("echo h > h")))
	headless.Env = append(headless.Env, "CLAUDE_CODE_ENTRYPOINT=cli", "CLAUDE_CODE_SESSION_ATTENDED=1")
	out, err := testkit.Output(headless)
	testkit.Must(t, err)
	testkit.Contains(t, out, "Done.")
}

func (r *rig) delegate(name string) {
	prompt := r.model.Script(name, bash("echo "+name+" > "+name))
	r.play(mockmodel.Use("Agent", map[string]any{"description": "Write a file", "prompt": prompt, "subagent_type": "general-purpose"}))
}

func TestRealAgentClaudeCodeHidesASubAgentsDialogOnlyWhileAPersonIsAtABoard(t *testing.T) {
	r := newRig(t)
	r.connect()
	r.start(nil)
	person := presence.Start(r.state)
	defer person.Close()
	person.Focus(true)
	testkit.Eventually(t, "the person is seen", func() bool { return presence.Anyone(r.state) })

	r.delegate("first")
	s := r.waits(1)
	testkit.Equal(t, s.Waits[0].Asker, "general-purpose")
	testkit.Equal(t, strings.Contains(r.Screen(), dialog), false)
	testkit.Must(t, r.answer(s, 0, allow))
	r.told("first")
	testkit.Equal(t, r.file("first"), "first\n")

	r.delegate("second")
	r.waits(1)
	person.Focus(false)
	left := time.Now()
	r.See(dialog)
	t.Log("the dialog came", time.Since(left), "after the person left")
	r.waitsInTerminal()
	r.choose(yes, "echo second")
	r.told("second")

	t.Log("its dialog joins one that is held, so a Yes would not show in the status")
	gate := make(chan struct{})
	gated := bash("echo joined > joined")
	gated.Hold = gate
	r.play(mockmodel.Use("Agent", map[string]any{"description": "Join", "prompt": r.model.Script("joined", gated), "subagent_type": "general-purpose"}), bash("touch main"))
	held := r.waits(1).Waits[0]
	time.Sleep(1200 * time.Millisecond) // Past the time in which a hook forgives a change of status.
	close(gate)
	r.See("1 of 2")
	s = r.until("the held call is in doubt", func(s agent.Session) bool { return len(s.Waits) == 1 && s.Waits[0].MayBeAnswered })
	testkit.Equal(t, s.Waits[0].ID, held.ID)
	testkit.Must(t, r.answer(s, 0, allow))
	r.choose(yes, "echo joined")
	r.told("joined")

	t.Log("one in the foreground shows its dialog, and is held with nobody at a board")
	r.Close()
	realagents.OnboardClaudeCode(t, r.home, r.project) // It has noted that it was killed, and would draw another way.
	r.start([]string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"}, "--resume", s.ID)
	r.delegate("third")
	r.See(dialog)
	resumed := r.waits(1)
	testkit.Equal(t, resumed.ID, s.ID)
	testkit.Must(t, r.answer(resumed, 0, deny("not that file")))
	testkit.Contains(t, r.told("third"), "not that file")
}
