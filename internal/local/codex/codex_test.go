//go:build linux

package codex

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestASessionLivesWhileItsLockIsHeld(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	until := h.watch()
	log, lock := h.rollout(mainID, ""), h.lock(mainID)
	h.rollout(otherID, "")
	h.write("thread-writer-locks/"+otherID+".lock", "") // As kill -9 leaves it.
	h.lock(".coordination")
	until("it shows", hasStatus(agent.Alive))
	testkit.Equal(t, h.live(), []agent.Session{{
		ID: mainID, Log: log, Directory: "/shop", Version: "0.9.0", Resume: []string{"codex", "resume", mainID},
		Status: agent.Alive, Why: "its log cannot tell a call that waits from one that runs",
		NoAnswer: notConnected, NoSend: notConnected, NoPause: notConnected,
	}})
	testkit.Must(t, lock.Close())
	until("it has gone", hasStatus(""))

	stale, err := os.Open(filepath.Join(h.config.Home, "thread-writer-locks", otherID+".lock"))
	testkit.Must(t, err)
	defer stale.Close()
	testkit.Must(t, os.Chtimes(stale.Name(), time.Time{}, time.Now().Add(-time.Hour)))
	testkit.Must(t, syscall.Flock(int(stale.Fd()), syscall.LOCK_EX))
	testkit.Equal(t, until("one is resumed on its old file", hasStatus(agent.Alive)).ID, otherID)
}

func TestEachKindOfLockedLog(t *testing.T) {
	for line, want := range map[string]string{
		headerLine(mainID, `,"originator":"blaise-agent"`):    "alive true " + notConnected,
		headerLine(mainID, `,"source":"exec"`):                "alive false " + outside,
		headerLine(mainID, `,"source":{"subagent":"review"}`): "",
		`{"type":"session_m`:                                  "",
		`{"version":2}` + "\n":                                "unknown false " + notConnected,
	} {
		h, got := newHome(t), ""
		testkit.Must(t, os.WriteFile(h.rollout(mainID, ""), []byte(line), 0o600))
		h.lock(mainID)
		for _, session := range h.live() {
			got += fmt.Sprint(session.Status, " ", session.UnderRunner, " ", session.NoAnswer)
		}
		testkit.Equal(t, got, want)
	}
}

func TestALockOnAnotherDeviceCountsOnlyIfItsHolderHasTheFileOpen(t *testing.T) {
	lock := newHome(t).lock(mainID)
	file, err := lock.Stat()
	testkit.Must(t, err)
	isHeld := func(kind string) bool {
		_, held := holderIn(fmt.Sprintf("1: %s %d ff:ff:%d 0 EOF\n", kind, os.Getpid(), file.Sys().(*syscall.Stat_t).Ino), file)
		return held
	}
	testkit.Equal(t, []bool{isHeld("FLOCK ADVISORY WRITE"), isHeld("POSIX ADVISORY WRITE"), isHeld("-> FLOCK ADVISORY WRITE")}, []bool{true, false, false})
	testkit.Must(t, lock.Close())
	testkit.Equal(t, isHeld("FLOCK ADVISORY WRITE"), false)
}

func TestLogsListsEachRecentMainSessionOnce(t *testing.T) {
	h, now := newHome(t), time.Now().Truncate(time.Second)
	written := func(path string, ago time.Duration) string {
		testkit.Must(t, os.Chtimes(path, now, now.Add(-ago)))
		return path
	}
	first := written(h.rollout(mainID, ""), 72*time.Hour)
	written(h.write("sessions/2027/01/02/rollout-2027-01-02T10-00-00-"+mainID+"_2.jsonl", headerLine(mainID, "")), time.Hour)
	written(h.rollout("old", ""), 48*time.Hour)
	h.rollout(otherID, `,"source":{"subagent":{"thread_spawn":{}}}`)
	h.rollout(thirdID, `,"originator":"blaise-agent"`)
	testkit.Must(t, syscall.Mkfifo(filepath.Join(filepath.Dir(first), "rollout-pipe.jsonl"), 0o600))
	logs, err := h.Logs(now.Add(-24 * time.Hour))
	testkit.Must(t, err)
	testkit.Equal(t, logs, []agent.LogFile{{Session: mainID, Path: first, Written: now.Add(-time.Hour)}})
}

func TestTheDaemonHearsNothingUntilItIsConnectedAndHoldsALock(t *testing.T) {
	h := newHome(t)
	d := h.daemon()
	d.set(mainID, "", idle)
	lock := h.lock(mainID)
	h.live()
	testkit.Must(t, lock.Close())
	testkit.Must(t, h.Connect())
	h.live()
	_, _, err := h.link.dial(t.Context(), []int{os.Getpid() + 1}) // Only a Codex outside the daemon holds one.
	testkit.Equal(t, errors.Is(err, errNoDaemon), true)
	testkit.Equal(t, len(d.log()), 0)

	h.lock(mainID)
	testkit.Equal(t, h.live()[0].Status, agent.Idle)
}

func TestItSubscribesOnlyWhileAThreadWaits(t *testing.T) {
	h, d := connected(t)
	d.set(otherID, `,"ephemeral":true`, working) // It makes a title.
	until := h.watch()
	until("it is idle", hasStatus(agent.Idle))
	d.set(mainID, "", working)
	until("it works", hasStatus(agent.Working))
	testkit.Equal(t, slices.Contains(d.log(), "thread/resume "+mainID), false)

	d.set(mainID, "", waiting, request(0, commandMethod, mainID, `,"command":"ls"`))
	testkit.Equal(t, len(until("it waits", hasStatus(agent.Waiting)).Waits), 1)
	d.set(mainID, "", `{"type":"systemError"}`)
	testkit.Equal(t, len(until("its turn has failed", hasStatus(agent.Idle)).Waits), 0)
	testkit.Eventually(t, "it lets go", func() bool { return slices.Contains(d.log(), "thread/unsubscribe "+mainID) })

	d.mu.Lock()
	d.threads[thirdID] = &scriptedThread{facts: `,"parentThreadId":"` + mainID + `"`, status: working}
	d.send(`{"method":"turn/started","params":{"threadId":%q}}`, thirdID)
	d.mu.Unlock()
	testkit.Eventually(t, "it lets go of a new sub-agent", func() bool { return slices.Contains(d.log(), "thread/unsubscribe "+thirdID) })
	testkit.Equal(t, len(h.live()), 1)
}

func TestWhatIsNotUnderstoodIsNeverGuessedOrRepliedTo(t *testing.T) {
	t.Parallel()
	h, d := connected(t)
	until := h.watch()
	for _, status := range []string{`{"type":"dreaming"}`, `{"type":"active","activeFlags":["waitingOnRain"]}`, `7`} {
		d.set(mainID, "", status)
		until("it is unknown", hasStatus(agent.Unknown))
		d.set(mainID, "", idle)
		until("it is idle", hasStatus(agent.Idle))
	}
	d.set(mainID, "", waiting, request(0, "item/teleport/requestApproval", mainID, ""), `{"id":1,"method":"attestation/generate","params":{}}`)
	session := until("it waits", hasStatus(agent.Waiting))
	testkit.Equal(t, fmt.Sprint(session.Why, session.Waits), notUnderstood+"[]")

	d.set(mainID, "", idle)
	until("it is idle", hasStatus(agent.Idle))
	d.set(otherID, `,"ephemeral":true,"forkedFromId":"`+mainID+`"`, waiting)
	testkit.Contains(t, until("its side conversation waits", hasStatus(agent.Waiting)).Why, "only in its terminal")
	testkit.Equal(t, len(d.replies()), 0)
}

func TestASubAgentsWaitIsItsSessionsAtAnyDepth(t *testing.T) {
	h, d := connected(t)
	facts := fmt.Sprintf(`,"sessionId":%q,"parentThreadId":%q,"agentNickname":"Scout"`, mainID, otherID)
	d.set(thirdID, facts, waiting, request(0, commandMethod, thirdID, `,"command":"ls"`))
	h.lock(thirdID)
	sessions := h.live()
	testkit.Equal(t, len(sessions), 1)
	wait := sessions[0].Waits[0]
	testkit.Equal(t, []string{string(sessions[0].Status), wait.Thread, wait.Asker}, []string{"idle", thirdID, "Scout"})
}

func TestASubAgentThatOutlivesItsSessionCanStillBeAnswered(t *testing.T) {
	h := newHome(t)
	log, d := h.rollout(mainID, ""), h.daemon()
	h.rollout(otherID, fmt.Sprintf(`,"session_id":%q,"source":{"subagent":{}}`, mainID))
	h.lock(otherID)
	d.set(otherID, fmt.Sprintf(`,"sessionId":%q,"parentThreadId":%[1]q`, mainID), waiting, request(0, commandMethod, otherID, `,"command":"ls"`))
	testkit.Equal(t, h.live()[0].Status, agent.Alive)

	testkit.Must(t, h.Connect())
	session := h.live()[0]
	testkit.Equal(t, []string{session.ID, session.Log, session.NoAnswer, session.NoSend}, []string{mainID, log, "", unloaded})
	testkit.Must(t, h.Answer(t.Context(), mainID, session.Waits[0].ID, allow))
	testkit.Equal(t, len(d.replies()), 1)
}

func TestAWaitIsAnsweredOnceAndNoOtherIs(t *testing.T) {
	h, d := connected(t)
	d.set(mainID, "", waiting, request(4, commandMethod, mainID, `,"command":"ls"`), request(5, commandMethod, mainID, `,"command":"ls"`))
	waits := h.watch()("both wait", func(s agent.Session) bool { return len(s.Waits) == 2 }).Waits
	var boards sync.WaitGroup
	results := make([]error, 8)
	for i := range results {
		boards.Go(func() { results[i] = h.Answer(t.Context(), mainID, waits[1].ID, allow) })
	}
	boards.Wait()
	testkit.Equal(t, len(slices.DeleteFunc(results, func(err error) bool { return errors.Is(err, agent.ErrClosed) })), 1)
	testkit.Equal(t, d.replies(), []string{`{"id":5,"result":{"decision":"accept"}}`})
	testkit.Equal(t, h.live()[0].Waits, waits[:1])
}

func TestAnAnswerThatCannotGoWholeLeavesTheWaitOpen(t *testing.T) {
	h, d := connected(t)
	d.refuses = "turn/steer"
	d.set(mainID, "", waiting, request(0, commandMethod, mainID, `,"command":"ls"`))
	wait := h.watch()("it waits", hasStatus(agent.Waiting)).Waits[0].ID
	for want, answer := range map[string]agent.Answer{
		"nothing was denied: Codex refused: not today": {Verdict: model.Deny, Reason: "No."},
		`no option "always"`:                           {Verdict: model.Allow, Option: "always"},
		"not a verdict":                                {},
	} {
		testkit.Contains(t, fmt.Sprint(h.Answer(t.Context(), mainID, wait, answer)), want)
	}
	t.Setenv("CODEX_THREAD_ID", mainID)
	testkit.Equal(t, errors.Is(h.Answer(t.Context(), mainID, wait, allow), agent.ErrOwnProcess), true)
	testkit.Equal(t, errors.Is(h.Send(t.Context(), mainID, "I agree."), agent.ErrOwnProcess), true)
	t.Setenv("CODEX_THREAD_ID", "")
	testkit.Must(t, h.Answer(t.Context(), mainID, wait, deny))
	testkit.Equal(t, d.replies(), []string{`{"id":0,"result":{"decision":"decline"}}`})
}

func TestADaemonThatRefusesUsIsReported(t *testing.T) {
	h, d := connected(t)
	d.refuses = "initialize"
	h.rollout(otherID, "")
	h.write("sessions/2026/12/30/rollout-x-"+thirdID+".jsonl", `{"payload":{"id":"`+thirdID+`","cli_version":"0.200.1"}}`+"\n")
	testkit.Equal(t, h.live()[0].Status, agent.Alive)
	testkit.Equal(t, h.Examine(t.Context()), agent.Health{
		Home: h.config.Home, Version: "0.200.1", Tested: Tested, Connected: true,
		Off: []string{"session " + mainID + ": Codex's daemon cannot be reached: Codex refused: not today"},
	})
	testkit.Must(t, errors.Join(h.Disconnect(), h.Disconnect()))
	testkit.Equal(t, h.live()[0].NoAnswer, notConnected)
}

func TestASessionGetsATerminalOnlyWhereNoOtherFits(t *testing.T) {
	sessions := []agent.Session{
		{ID: "alone", Directory: "/a"}, {ID: "twin", Directory: "/b"}, {ID: "its twin", Directory: "/b"},
		{ID: "resumed", Directory: "/c"}, {ID: "left over", Directory: "/c"}, {ID: "holder", Directory: "/c", Process: 6},
		{ID: "exec", Directory: "/d", NoAnswer: outside},
	}
	pairTerminals(sessions, []terminal{
		{1, "/a", nil}, {2, "/b", nil}, {3, "/b", nil}, {4, "/", []string{"codex", "resume", "resumed"}}, {5, "/c", nil}, {6, "/c", nil}, {7, "/d", nil},
	})
	var pids []int
	for _, session := range sessions {
		pids = append(pids, session.Process)
	}
	testkit.Equal(t, pids, []int{1, 0, 0, 4, 5, 6, 0})
}

func TestATerminalMayHaveASessionOfItsDirectoryOrItsArguments(t *testing.T) {
	var may []bool
	for _, one := range []terminal{{1, "/a", nil}, {2, "/b", []string{"resume", "s"}}, {3, "/b", []string{"--cd=/a"}}, {4, "/b", []string{"resume", "other"}}} {
		may = append(may, one.mayHave(agent.Session{ID: "s", Directory: "/a"}))
	}
	testkit.Equal(t, may, []bool{true, true, true, false})
}

func BenchmarkFirstLookAt5000OldLogs(b *testing.B) {
	h, old := newHome(b), time.Now().AddDate(0, -1, 0)
	for i := range 5000 {
		path := h.write(fmt.Sprintf("sessions/2026/%02d/%02d/rollout-%d.jsonl", i%10+1, i/10%28+1, i), headerLine(fmt.Sprint(i), ""))
		testkit.Must(b, os.Chtimes(path, old, old))
	}
	h.rollout(mainID, "")
	h.lock(mainID)
	for b.Loop() {
		h.Codex = New(h.config)
		logs, err := h.Logs(time.Now().Add(-24 * time.Hour))
		testkit.Must(b, err)
		testkit.Equal(b, len(logs)+len(h.live()), 2)
	}
}
