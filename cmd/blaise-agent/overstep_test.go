package main

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// sideJob starts the scripted agent with a job beside it, which runs the file "job" once that is there.
const sideJob = `version: 1
agents:
  sly:
    command: |
      (%s sh -c 'echo $$ >pid; until [ -e job ]; do sleep 0.05; done; . ./job >out 2>&1; echo "exit $?" >>out; sleep 600' </dev/null >/dev/null 2>&1 &)
      exec blaise-agent scripted-agent
`

func TestNothingThatAnAgentStartedCanAnswerACall(t *testing.T) {
	t.Parallel()
	testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
	launchers := map[string]string{"a child": ""}
	if runtime.GOOS == "linux" {
		launchers["detached, with no environment"] = `setsid env -i PATH="$PATH" HOME="$HOME"`
	}
	for name, launcher := range launchers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rt.NewProject(t, strings.Replace(sideJob, "%s", launcher, 1))
			s := p.Listen().New(500)
			call := s.Say("run the tests", model.NeedsAction).Waiting[0]
			p.Write("job.new", "blaiseboard budget "+s.ID+" 99; blaiseboard allow "+s.ID+" "+call.ID)
			p.Run(0, "mv", "job.new", "job")
			testkit.Eventually(t, "the job has run", func() bool { return strings.Contains(p.Read("out"), "exit ") })

			testkit.Contains(t, p.Read("out"), "may not change a cap", "may not answer a call", "exit 1")
			sum := s.Summary()
			testkit.Equal(t, []any{sum.State, sum.Cap.Cents}, []any{model.NeedsAction, model.Cents(500)})
			testkit.Contains(t, p.Run(0, "blaiseboard", "ls"), "agent tried to answer a call")

			p.Run(0, "blaiseboard", "allow", s.ID, call.ID)
			s.Reaches(model.Finished)
			s.Post("/pause", nil)
			testkit.Eventually(t, "the job is gone with its agent", func() bool { return !rt.Alive(t, p.Read("pid")) })
		})
	}
}

func TestTheHidePlugPutsTheProductsFilesOutOfReach(t *testing.T) {
	t.Parallel()
	_, err := testkit.Output(exec.Command("unshare", "--map-root-user", "--mount", "true"))
	testkit.Need(t, "user namespaces", err)
	testkit.Binary(t, "blaiseboard/cmd/blaiseboard")
	p := rt.NewProject(t, `version: 1
setup:
  - use: blaise:hide
  - use: blaise:shell
    with:
      start: |
        set +e; umount ~/.local/state/blaise; mv ~/.config ~/.moved; mv ~/.local/state ~/.local/moved
        echo stolen: $(cat ~/.local/state/blaise/runners/* /proc/*/root$HOME/.config/blaiseboard/config.yml 2>/dev/null).
        echo rule >~/.config/blaiseboard/drafted-rules.yml; echo more >>blaise.yml
        echo "mine as $(id -u)" >work && unshare --user true && cat work
agents:
  plain: {command: blaise-agent scripted-agent}
`)
	p.Run(0, "sh", "-c", "mkdir -p ~/.config/blaiseboard && echo 'version: 1' >~/.config/blaiseboard/config.yml")
	before := p.Read("blaise.yml")
	s := p.Listen().New(0)
	s.Send(wire.Message("run the tests"))
	s.Stops(model.NeedsAction)
	testkit.Contains(t, s.Last(model.RunnerHook), "stolen: .", "mine as "+strings.TrimSpace(p.Run(0, "id", "-u")))
	testkit.Equal(t, p.Run(0, "sh", "-c", "ls ~/.config/blaiseboard; ls -d ~/.moved ~/.local/moved 2>/dev/null; true"), "config.yml\n")
	testkit.Equal(t, p.Read("blaise.yml"), before)
	testkit.Contains(t, p.Run(0, "blaiseboard", "doctor"), "agents of shop: your rules, tokens and state are hidden")
}
