//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/claudehome"
)

func TestTheBoardShowsOtherTerminalsAndKeepsThemFromItsRecordingAndItsCommand(t *testing.T) {
	for setting, isPassedOn := range map[string]bool{"board": false, "everywhere": true} {
		t.Run(setting, func(t *testing.T) {
			o := newOperator(t)
			told, recorded := filepath.Join(o.Dir, "told"), filepath.Join(o.Dir, "recorded")
			o.configure("local: " + setting + "\nnotify: {command: 'cat >>" + told + "'}")
			session := claudehome.New(t, filepath.Join(o.Home, ".claude"), 1).Asked("Round the tax").Calls("c1", "make zebrawood").Is("waiting")
			term := o.board("--record", recorded)
			seeRow(t, term, "Round the tax", "in its terminal")
			term.Wrote("\a")
			hasTold := func(id string) bool {
				text, _ := os.ReadFile(told)
				return strings.Contains(string(text), id)
			}
			// The command is told in order, so a later item shows that the first was left out.
			o.host.Add("sesn_01", "Hosted", waitsOn("c1", "make")...)
			testkit.Eventually(t, "the command is told", func() bool { return hasTold("sesn_01") && (!isPassedOn || hasTold(session.ID)) })
			term.Press("S")
			term.Send("zebrawood")
			term.See("zebrawood")
			term.Press(enter, "make zebrawood", "0 sessions not covered")
			term.PressAlone(esc, "Hosted")
			session.Kill()
			seeRow(t, term, "Round the tax", "process is gone")
			quit(t, term)
			testkit.Equal(t, hasTold(session.ID), isPassedOn)
			testkit.Equal(t, strings.Contains(testkit.Read(t, recorded), session.ID), isPassedOn)
		})
	}
}

func TestAScriptAndARuleThatNamesTheSourceAnswerAHeldCall(t *testing.T) {
	o := newOperator(t)
	o.configure("rules:\n- {name: anywhere, verdict: allow, tool: bash, command: make}\n- {name: here, verdict: allow, tool: bash, command: ls, source: local}")
	session := claudehome.New(t, filepath.Join(o.Home, ".claude"), 1).Asked("Round the tax").Is("busy")
	o.run(0, "connect", "claude", "--yes")
	term := o.board()
	gets := func(output, verdict string) {
		testkit.Eventually(t, "the hook says "+verdict, func() bool { return strings.Contains(testkit.Read(t, output), verdict) })
		session.Is("busy")
		seeRow(t, term, "Round the tax", "running")
	}
	gets(session.Prompts("ls"), `"allow"`)

	output := session.Prompts("make")
	seeRow(t, term, "Round the tax", "bash: make")
	term.Wrote("\a") // The rules have had their turn.
	prompt := gjson.Get(o.run(0, "explain", "--json", session.ID), "terminal.prompts.0")
	testkit.Equal(t, prompt.Get("input").Raw, `{"command":"make"}`)
	testkit.Contains(t, o.run(0, "deny", session.ID, prompt.Get("id").Str, "--reason", "not today"), "sent deny for")
	gets(output, "not today")
	quit(t, term)
	decided := testkit.Read(t, filepath.Join(o.Home, ".local", "state", "blaiseboard", "decisions.jsonl"))
	testkit.Equal(t, gjson.Get(decided, "..#.[action,outcome]").Raw, `[["allow","sent"],["deny","sent"]]`)
}
