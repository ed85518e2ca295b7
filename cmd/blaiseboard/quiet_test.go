//go:build unix

package main

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
)

// addLongFinished adds a session that stopped an hour ago.
func (s *script) addLongFinished(id string) *hostmock.Session {
	session := s.host.Add(id, "")
	for _, line := range []string{"running", "idle end_turn"} {
		session.Store(wiretest.Raw("old "+line, time.Now().Add(-time.Hour), line))
	}
	return session
}

func TestWaitAfterSendWaitsForTheNewTurnWhereTheHistoryLags(t *testing.T) {
	s := newScript(t)
	session := s.addLongFinished("s")
	session.Freeze("")
	var lagged atomic.Bool
	s.host.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost && !lagged.Swap(true) {
			session.Lag(3)
		}
		return false
	})
	s.sh(0, "send s more")
	testkit.Contains(t, s.sh(6, "wait s --timeout 2s 2>&1"), "timed out")
}

func TestWaitDoubtsAHistoryThatLagsWhateverTimeTheSourceHas(t *testing.T) {
	s := newScript(t)
	s.host.ClockOffset = -time.Hour
	session := s.host.Add("s", "", "running", "idle end_turn")
	session.Lag(2)
	session.Store(wiretest.Raw("later", time.Now().Add(2*time.Second-time.Hour), "idle budget_reached"))
	s.sh(4, "wait s")
	testkit.Contains(t, s.sh(0, "doctor"), "its clock is ", " behind this machine's")
}

func TestWaitAnswersFromTheHistoryWhereNoStreamOpens(t *testing.T) {
	s := newScript(t)
	session := s.host.Add("s", "", "running")
	var stopped atomic.Bool
	s.host.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		held := strings.HasSuffix(r.URL.Path, "/stream")
		if held && !stopped.Swap(true) {
			session.Emit("idle end_turn")
		}
		if held {
			<-r.Context().Done()
		}
		return held
	})
	testkit.Contains(t, s.sh(0, "wait s --timeout 2m"), "finished")
}

func TestLsChecksTheRowsThatItListsForTheirState(t *testing.T) {
	s := newScript(t)
	for i, terms := range []string{"state:finished", "state:queued"} {
		id := []string{"first", "second"}[i]
		session := s.addLongFinished(id)
		session.Freeze("")
		testkit.Contains(t, s.sh(0, "ls --json state:finished"), id)
		session.Emit("message queued and the docs too")
		testkit.Equal(t, strings.Contains(s.sh(0, "ls --json "+terms), id), terms == "state:queued")
	}
}

func TestAnEndNamesTheWorkThatItCutsOff(t *testing.T) {
	s := newScript(t)
	s.addLongFinished("queued").Emit("message queued and the docs too")
	s.host.Add("run", "", "running", `workflow_run.created {"workflow_run_id":"r"}`, "idle end_turn")
	testkit.Contains(t, s.sh(2, "end run"), "It has 1 workflow run open")
	testkit.Contains(t, s.sh(2, "end queued"), "That drops 1 queued message: “and the docs too”")
	testkit.Contains(t, s.sh(0, "end queued --yes 2>&1"), "That drops 1 queued message: “and the docs too”", "ended queued")
}

func TestAReportSaysWhatItsFlagsLeftOut(t *testing.T) {
	s := newScript(t)
	s.host.Add("older", "", waits...)
	report := s.sh(0, "report --since 10m")
	testkit.Contains(t, report, "**Left out:** sessions older than --since 10m", "## Still waiting\n\nNone of the sessions that were read.")
	testkit.Equal(t, strings.Contains(s.sh(0, "report"), "Left out"), false)
}

func TestACapOnAnAgentThatReportsNoCostIsSaidNotToHold(t *testing.T) {
	s := newScript(t)
	const object = `{"id":"s","agent":{"id":"agent_1"},"status":"idle","blaise":{},"budget":{"type":"limit","max_list_cost":{"amount":"50","currency":"USD"}}}`
	s.host.Add("s", "", "running", "idle end_turn").Freeze(object)
	s.host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			_, _ = w.Write([]byte(object))
		}
		return r.Method == http.MethodPost
	})
	const create = "new hello --agent agent_1 --environment env_1 --budget 0.50 2>&1"
	for _, line := range []string{create, "budget s 0.50", "ls"} {
		testkit.Contains(t, s.sh(0, line+" | cat"), "no cost", "the cap of $0.50 cannot hold")
	}
	s.host.Add("priced", "", "running", "usage 3", "idle end_turn")
	testkit.Equal(t, strings.TrimSpace(s.sh(0, create)), "s")
}

func TestSinceAllowsForTheSourcesClock(t *testing.T) {
	s := newScript(t)
	s.host.ClockOffset = -5 * time.Hour
	created := time.Now().Add(s.host.ClockOffset - time.Hour)
	s.host.Add("an-hour-old", "", waits...)
	s.host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		from, _ := time.Parse(time.RFC3339, r.URL.Query().Get("created_at[gte]"))
		if from.After(created) {
			_, _ = w.Write([]byte(`{"data":[]}`))
		}
		return from.After(created)
	})
	testkit.Contains(t, s.sh(0, "ls --since 2h"), "an-hour-old")
	testkit.Contains(t, s.sh(0, "ls --since 30m"), "no sessions, leaving out sessions older than --since 30m")
}
