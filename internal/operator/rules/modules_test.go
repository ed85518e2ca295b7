package rules_test

import (
	"fmt"
	"testing"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/evidence"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
)

func TestATrialAndALiveRuleBothHoldBackWhatTheSessionWrote(t *testing.T) {
	for _, c := range [][2]string{
		{"sh w.sh", "w.sh"}, {"python3 -m tool", "tool.py"}, {"python3 -mtool x", "tool/__main__.py"}, {"python3 -W error -um a.b", "a/b.py"},
		{"python3 -m a.b", "a/__init__.py"}, {"python3 -m cProfile -o out -m a.b", "a/b/__main__.py"}, {"python3 -m unittest -v tests.a", "tests/a.py"},
		{"uv run python -m tool", "tool.py"}, {"python3 tool", "tool/__main__.py"}, {"python3 .", "__main__.py"}, {"node tool", "tool.js"},
	} {
		command, allow := c[0], onCommand(model.Allow, c[0])
		for file, want := range map[string]model.Verdict{c[1]: toAPerson, "other.py": model.Allow} {
			log := wiretest.Log(fmt.Sprintf(`call w write allow {"input":{"file_path":"/srv/shop/%s","content":"x"}}`, file), "result w ok", "call c bash ask "+command)
			asked := log[2].AsCall()
			live, _ := rules.Compile(allow).Answer(row, asked, now, rules.Surroundings{Rewritten: func() bool {
				return len(evidence.Gather(t.Context(), log, asked, toolinput.ShapeOf(asked.Input)).Changes) > 0
			}})
			tester := rules.Tester{Rules: []rules.Rule{allow}}
			trials := tester.Try(row, log, now)
			if tried := trials[len(trials)-1].Would.Value; live.Verdict != want || tried != want {
				t.Errorf("after a write of %s, %s gets %q live and %q in a trial, want %q", file, command, live.Verdict, tried, want)
			}
		}
	}
}

func TestATrialGoesByWhatCameBeforeEachCall(t *testing.T) {
	log := wiretest.Log("call a bash ask sh w.sh", "call w bash allow echo x >w.sh", "result w ok", "call b bash ask sh w.sh",
		"call c bash ask ls", "call d bash ask ls", "confirm c deny", "call e bash ask ls")
	tester := rules.Tester{Rules: []rules.Rule{onCommand(model.Allow, "sh w.sh"), onCommand(model.Allow, "ls")}}
	allowed := ""
	for _, trial := range tester.Try(inShop(), log, now) {
		if trial.Would.Value == model.Allow {
			allowed += trial.Call
		}
	}
	testkit.Equal(t, allowed, "acd")
}

func TestADraftOfAModuleHoldsWhileNoFileOfItChanges(t *testing.T) {
	p, run := newProject(t), bash("python3 -m pytest")
	draft, err := rules.Draft(p.row, run, model.Allow, now)
	testkit.Must(t, err)
	elsewhere, err := draft.Pinned(nil)
	testkit.Must(t, err)
	testkit.Equal(t, len(elsewhere.Files), 0)
	r, err := draft.Pinned(desk.LocalDisk{})
	testkit.Must(t, err)
	testkit.Equal(t, p.answer(run, r), model.Allow)
	p.write("pytest/__main__.py", "print()")
	testkit.Equal(t, p.answer(run, r), toAPerson)
}
