package main

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/feed"
	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// countedAgent is the scripted agent, with a line in a file for its start and another for its end.
const countedAgent = "echo 1 >>agents; blaise-agent scripted-agent; echo -1 >>agents"

func mostAtOnce(changes string) (most int) {
	now := 0
	for change := range strings.FieldsSeq(changes) {
		n, _ := strconv.Atoi(change)
		now += n
		most = max(most, now)
	}
	return most
}

// runOneTurnEach makes sessions as fast as the runner takes them, and needs each to finish.
func runOneTurnEach(in *rt.Instance, count int) []rt.Session {
	in.T.Helper()
	sessions := make([]rt.Session, count)
	for i := range sessions {
		created := in.Do(http.MethodPost, "/v1/sessions", wire.CreateRequest{InitialEvents: []wire.Input{wire.Message("hello")}})
		sessions[i] = in.Session(created.Get("id").Str)
	}
	for _, s := range sessions {
		s.Stops(model.Finished)
	}
	return sessions
}

func TestAUserWithFewProcessesQueuesAndSaysWhy(t *testing.T) {
	p := project(t, loggingConfig)
	in := p.ListenLimited(1024, 256, "--agent", countedAgent)
	runs, _ := strconv.Atoi(regexp.MustCompile(`max_runs=(\d+) limit="ulimit -u`).FindStringSubmatch(in.Log.String())[1])
	runOneTurnEach(in, 60)
	if most := mostAtOnce(p.Read("agents")); most < 1 || most > 2*runs {
		t.Errorf("%d agents lived at once, with %d runs", most, runs)
	}
	for range runs {
		in.New(0).Say("run make", model.NeedsAction)
	}
	last := in.New(0)
	last.Send(wire.Message("hello"))
	last.Until("it says why it waits", func(sum model.Summary) bool { return strings.Contains(sum.Reason, "as many as fit ulimit -u") })
	testkit.Equal(t, in.Signal(syscall.SIGTERM), 0)
}

func TestTheRunnerOutlivesAHookThatTakesEveryProcess(t *testing.T) {
	p := project(t, "setup: [{use: 'blaise:shell', with: {start: 'exec hog'}}]")
	p.Script("hog", `(i=0; while [ $i -lt 400 ]; do sleep 60 & i=$((i+1)); done); : >full; while [ ! -e release ]; do :; done; exit 1`)
	in := p.ListenLimited(1024, 200)
	hog := in.New(0)
	hog.Send(wire.Message("hello"))
	testkit.Eventually(t, "no process is left", func() bool { _, err := os.Stat(p.Dir + "/full"); return err == nil })
	s := in.New(0)
	testkit.Contains(t, s.Say("hello", model.Failed).Reason, "ulimit -u")
	in.Do(http.MethodGet, "/healthz", nil)
	p.Write("release", "")
	testkit.Contains(t, hog.Stops(model.Failed).Reason, "fork")
	testkit.Equal(t, in.Signal(syscall.SIGTERM), 0)
}

func TestABoardsStreamsGiveWayToWork(t *testing.T) {
	const files = 256
	in := project(t, "version: 1").ListenLimited(files, 4096)
	for range files + 50 {
		in.New(0)
	}
	board, err := feed.New(feed.Options{Sources: []feed.Source{{Name: "local", URL: in.URL, Key: in.Token}}})
	testkit.Must(t, err)
	defer board.Close()
	view := board.View()
	board.Start()
	rows := map[string]*model.Row{}
	boardShows := func(what string, met func() bool) {
		testkit.Eventually(t, what, func() bool {
			for _, row := range view.Update().Rows {
				rows[row.ID] = row
			}
			return met()
		})
	}
	var polled []string
	boardShows("every row is current", func() bool {
		polled = nil
		for id, row := range rows {
			if !row.Link.Current() {
				return false
			} else if row.Link.State == model.Polled {
				polled = append(polled, id)
			}
		}
		return len(rows) == files+50
	})
	in.Do(http.MethodGet, "/healthz", nil)
	last := in.Session(slices.Max(polled))
	last.Say("run make", model.NeedsAction)
	boardShows("the session at work has a stream", func() bool {
		return rows[last.ID].State == model.NeedsAction && rows[last.ID].Link.State == model.Live
	})
}

func BenchmarkTwoThousandSessions(b *testing.B) {
	for b.Loop() {
		p := rt.NewProject(b, loggingConfig)
		in, began := p.ListenLimited(1024, 8192, "--agent", countedAgent), time.Now()
		sessions := runOneTurnEach(in, 2000)
		b.ReportMetric(float64(len(sessions))/time.Since(began).Seconds(), "sessions/s")
		b.ReportMetric(float64(mostAtOnce(p.Read("agents"))), "agents")
		status := testkit.Read(b, fmt.Sprintf("/proc/%d/status", in.Process.Pid))
		peak := gjson.Parse(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status)[1]).Float()
		b.ReportMetric(peak*1024/1e6, "MB")
		testkit.Equal(b, in.Signal(syscall.SIGTERM), 0)
	}
}
