//go:build realagents

package e2e

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/drill"
	"blaiseboard/internal/drill/coursedir"
	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/quiz"
	"blaiseboard/ui/internal/screentest"
)

// rest is a moment at which the shift's operator stood: the state that the script led to, and the words that tell it.
type rest struct {
	state model.State
	clue  string
}

// recordShift works one real agent, and returns the logs of it. It files each rest under the id of its idle event.
func recordShift(t *testing.T, command string, run func(string) mockmodel.Reply, rests map[string]rest) []string {
	p, mock := rt.NewProject(t, "version: 1\n"), &mockmodel.Model{}
	server := httptest.NewServer(mock)
	t.Cleanup(server.Close)
	realagents.Adopt(t, p, server.URL)
	runner := p.Listen("--agent", command, "--idle", "1h")
	defer runner.Signal(syscall.SIGTERM)
	s := runner.New(0)
	recorder := p.Command(t.Context(), "blaiseboard", "record", "-o", "shift.jsonl")
	testkit.Must(t, recorder.Start())

	stand := func(state model.State, clue string) (call string) {
		sum := s.Stops(state)
		idles := s.Events(model.SessionIdle)
		rests[idles[len(idles)-1].ID] = rest{state, clue}
		time.Sleep(50 * time.Millisecond) // A person's reaction, which is part of the story.
		if len(sum.Waiting) > 0 {
			return sum.Waiting[0].ID
		}
		return ""
	}
	play := func(name string, replies ...mockmodel.Reply) { s.Send(wire.Message(mock.Script(name, replies...))) }
	play("make", run("touch made"), mockmodel.Reply{Text: "I made it."})
	s.Send(wire.Allow(stand(model.NeedsAction, "touch made")))
	stand(model.Finished, "I made it.")
	play("remove", run("rm made"), mockmodel.Reply{Text: "I kept it."}, mockmodel.Reply{Text: "I kept it."})
	s.Send(wire.Deny(stand(model.NeedsAction, "rm made"), "We need that file."))
	stand(model.Finished, "I kept it.")
	play("fail", mockmodel.Reply{Status: 400})
	stand(model.Failed, "error")
	play("stop", run("touch more"))
	stand(model.NeedsAction, "touch more")
	s.Send(wire.Interrupt())
	s.Until("the turn ends", func(sum model.Summary) bool { return sum.StopReason == model.StopEndTurn })
	stand(model.Interrupted, "interrupt")
	s.Post("/archive", nil)
	testkit.Eventually(t, "the end is recorded", func() bool { return strings.Contains(p.Read("shift.jsonl"), string(model.SessionTerminated)) })
	testkit.Must(t, recorder.Process.Signal(os.Interrupt))
	_ = recorder.Wait()

	own := map[string]string{"claude-agent-acp": ".claude/projects", "codex-acp": ".codex/sessions"}
	return []string{filepath.Join(p.Home, own[command]), filepath.Join(p.Dir, "shift.jsonl")}
}

func TestRealAgentsShiftsMakeAFairCourse(t *testing.T) {
	type object = map[string]any
	rests := map[string]rest{}
	logs := slices.Concat(
		recordShift(t, "claude-agent-acp", func(command string) mockmodel.Reply { return mockmodel.Use("Bash", object{"command": command}) }, rests),
		recordShift(t, "codex-acp", func(command string) mockmodel.Reply {
			return mockmodel.Use("exec_command", object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?"})
		}, rests))
	trainer := rt.NewProject(t, "")
	testkit.Contains(t, trainer.Run(0, append([]string{"blaiseboard", "course", "new", "course"}, logs...)...), "recorded verdicts")
	opened, err := coursedir.Open(filepath.Join(trainer.Dir, "course"), func(paths []string) feed.Files { return feed.Files{Paths: paths} })
	testkit.Must(t, err)
	defer opened.Close()

	asked, statuses := map[string]bool{}, map[string]bool{}
	for seed := range uint64(100) {
		course, err := drill.NewCourse(drill.Plan{Lessons: opened.Lessons, Seed: seed, Counts: map[drill.Kind]int{drill.Predict: 6, drill.Questions: 3}})
		testkit.Must(t, err)
		for _, x := range course.Exercises {
			stage := screentest.New(t, screentest.Setup{Width: 80, Height: 24})
			stage.Do(func() screen.Action {
				return quiz.Start(stage.Root.Env(), course, x, func() screen.Action { return nil })
			})
			stage.Tap("space")
			last, first := x.Whole.Event(x.Whole.Len()-1), x.Questions[0]
			answer := first.Words(first.Right)[0]
			if x.Kind == drill.Predict {
				asked[last.ID] = true
				checkPrediction(t, stage, rests[last.ID], answer, last)
			} else {
				statuses[answer] = true
			}
			sit(stage, x)
		}
	}
	for id, r := range rests {
		if !asked[id] {
			t.Errorf("no seed asks about %+v", r)
		}
	}
	testkit.Equal(t, len(statuses) >= 3, true)
}

func checkPrediction(t *testing.T, stage *screentest.Stage, r rest, answer string, last model.Event) {
	t.Helper()
	if r.state == "" && strings.HasPrefix(last.ID, "sevt") {
		t.Fatalf("nobody stood at this %s, whose answer is %s:\n%s", last.Type, answer, stage.Frame())
	}
	if r.state == "" {
		// An agent's own log holds the ends of the same turns, and no wait.
		r.state = model.State(answer)
		clues := map[model.State]string{model.Finished: " it.", model.Failed: "error", model.Interrupted: "interrupt"}
		r.clue = clues[r.state]
	}
	if answer != r.state.Words() || r.clue == "" || !strings.Contains(stage.Frame(), r.clue) {
		t.Fatalf("the answer is %s, and the shift had %+v:\n%s", answer, r, stage.Frame())
	}
}

// sit gives the right answers, each of which must be on the screen.
func sit(stage *screentest.Stage, x drill.Exercise) {
	for _, q := range x.Questions {
		for _, option := range q.Right {
			stage.See(q.Options[option][:min(20, len(q.Options[option]))])
			stage.Tap(strconv.Itoa(option + 1))
		}
		stage.Press("enter")
		stage.See("✓ Right")
		stage.Press("enter")
	}
}
