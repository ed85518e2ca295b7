package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

var (
	lifeSeed   = flag.Uint64("seed", 1, "the first seed of the test of a container's life")
	lifeCount  = flag.Uint64("lives", 2, "how many seeds it plays")
	lifeRounds = flag.Int("rounds", 4, "how many mishaps each life has")
)

// lifeConfig has a plug on the host, the container, and a plug inside whose hooks keep a server running.
// Each hook adds its letter to one file: capitals on the host, and small letters inside.
const lifeConfig = `
agents: {mounted: {command: /agent scripted-agent}}
setup:
  - {use: blaise:shell, with: {start: printf S >>hooks, resume: printf R >>hooks, pause: printf P >>hooks, teardown: printf T >>hooks}}
  - {use: blaise:docker, with: {image: %q, volume: ., pause: %s, mounts: ["%s:/agent:ro"]}}
  - use: blaise:shell
    with:
      start: printf s >>hooks; (sleep 1; mktemp late.XXXXXX) >/dev/null 2>&1 & sleep 700 >/dev/null 2>&1 &
      resume: printf r >>hooks; mktemp made.XXXXXX; sleep 700 >/dev/null 2>&1 &
      pause: printf p >>hooks
      teardown: printf t >>hooks`

// hookOrder is every order that the hooks may run in. A hook inside comes up at most once, and only while the host's plug is
// up. One that a crash caught may run again on the way down, and one whose container has gone is left out.
var hookOrder = regexp.MustCompile(`^(S?s?t*T+)*S(s?p*t*P+)(R[sr]?p*t*P+|P|t)*t*T+$`)

// life is one session, and what the test knows of it.
type life struct {
	t       *testing.T
	random  *rand.Rand
	project *rt.Project
	runner  *rt.Instance
	session rt.Session
	// note is what the test last wrote in the container, and losses how many the log had announced by then.
	note   string
	losses int
}

// A seed fixes the mishaps and their delays. Where in a hook each one lands still depends on the machine.
func TestAContainersLifeStaysTrueThroughRandomMishaps(t *testing.T) {
	t.Parallel()
	for seed := *lifeSeed; seed < *lifeSeed+*lifeCount; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			pause := []string{"stop", "commit"}[seed%2]
			l := &life{t: t, random: rand.New(rand.NewPCG(seed, 0))}
			l.project = project(t, fmt.Sprintf(lifeConfig, rt.Image(t, ""), pause, testkit.Binary(t, rt.AgentPackage)))
			l.project.AsUser()
			l.runner = l.project.Listen()
			l.session = contained(t, l.runner)
			defer func() {
				if t.Failed() {
					t.Logf("hooks: %s\n%s", l.project.Read("hooks"), l.session.Log())
				}
			}()
			for round := 0; round < *lifeRounds && !t.Failed(); round++ {
				l.disturb()
				l.checkItGoesOn(fmt.Sprint("round ", round))
			}
			l.checkItEnds()
		})
	}
}

// disturb has something go wrong: at rest, or while the session starts, pauses or resumes.
func (l *life) disturb() {
	moment := pick(l.random, "active", "paused", "pausing", "resuming")
	mishap := pick(l.random, "stop", "kill", "rm --force", "rm --force", "restart", "crash", "crash")
	delay := time.Duration(l.random.IntN(900)) * time.Millisecond
	if l.note == "" {
		moment = "starting"
	}
	l.t.Logf("%s, after %v: %s", moment, delay, mishap)
	var pausing sync.WaitGroup
	switch moment {
	case "paused", "resuming":
		l.checkItPauses()
	case "pausing":
		request := l.session.Request(http.MethodPost, l.session.Path+"/pause", nil)
		pausing.Go(func() { _, _, _ = rt.Try(request) }) // A crash may cut it off.
	}
	if moment == "starting" || moment == "resuming" {
		l.session.Send(wire.Message("hello"))
	}
	time.Sleep(delay)
	if mishap == "crash" {
		l.runner.Signal(syscall.SIGKILL)
		l.runner = l.project.Listen()
		l.session = l.runner.Session(l.session.ID)
	} else {
		_ = exec.Command("docker", append(strings.Fields(mishap), "blaise-"+l.session.ID)...).Run() // There may be none just now.
	}
	pausing.Wait()
	l.session.Until("it comes to rest", func(sum model.Summary) bool { return !sum.State.Busy() })
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func (l *life) checkItPauses() {
	l.session.Post("/pause", nil)
	l.session.Until("it is no longer active", func(sum model.Summary) bool { return sum.Environment.State != model.EnvironmentActive })
	testkit.Equal(l.t, strings.Contains(held(l.t, l.session), "running"), false)
}

// checkItGoesOn lets one message fail, and only for a loss.
func (l *life) checkItGoesOn(note string) {
	t, s := l.t, l.session
	s.Send(wire.Message("hello"))
	sum := s.Until("it stops", func(sum model.Summary) bool { return !sum.State.Busy() })
	if sum.State != model.Finished {
		testkit.Contains(t, sum.Reason, "the environment was lost")
		sum = s.Say("hello", model.Finished)
	}
	testkit.Equal(t, sum.Environment.State, model.EnvironmentActive)
	testkit.Equal(t, strings.Count(inside(t, s, "ps -o args"), "sleep 700\n"), 1)
	losses := strings.Count(notices(s), "was lost")
	if found := inside(t, s, "cat /note 2>/dev/null; echo "+note+" >/note"); found != l.note && losses == l.losses {
		t.Errorf("the container has %q for %q, and the log announces no loss", found, l.note)
	}
	l.note, l.losses = note, losses
}

func (l *life) checkItEnds() {
	if mishap := pick(l.random, "kill", "rm --force", ""); mishap != "" {
		l.t.Log("before the end:", mishap)
		rt.Docker(l.t, append(strings.Fields(mishap), "blaise-"+l.session.ID)...)
	}
	end(l.t, l.session)
	testkit.Equal(l.t, l.session.Summary().Environment.State, model.EnvironmentEnded)
	nothingRemains(l.t, l.session)
	if foreign := l.project.Foreign(); foreign != nil && !strings.Contains(notices(l.session), "Root still owns") {
		l.t.Errorf("root's files are left unannounced: %v", foreign)
	}
	if hooks := l.project.Read("hooks"); !hookOrder.MatchString(hooks) {
		l.t.Errorf("the hooks ran out of order: %s", hooks)
	}
}
