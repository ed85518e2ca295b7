package digest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/history/digest"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// log gives event n the time of n milliseconds.
var log = wiretest.Log

func TestEachTurnHasItsEndingAndItsOwnCost(t *testing.T) {
	d := digest.Of(log(
		"running", "message one", "call c bash ask x", "usage 5", "idle requires_action c", "confirm c allow", "running", "usage 12", "idle end_turn",
		"running", "message two", "interrupt", "usage 40", "idle end_turn",
		"running", "message three", `span.outcome_evaluation_end {"result":"failed"}`, "idle end_turn",
		"running", "message four", "usage 90", "idle brand_new"))
	var got []string
	for _, turn := range d.Turns {
		got = append(got, fmt.Sprint(turn.Ending(), " ", turn.Cost))
	}
	// The third gave no total, so what the total grew by in the fourth may be either's.
	testkit.Equal(t, got, []string{"ended its turn $0.12", "interrupted $0.28", "goal not met unknown", "stop reason brand_new unknown"})
}

func TestALogThatBeginsMidwayGivesItsFirstTurnNoCost(t *testing.T) {
	testkit.Equal(t, digest.Of(log("running", "usage 500", "idle end_turn")).Turns[0].Cost.Known, false)
}

func TestACallsTimeLeavesOutItsWaitAndADenialIsNoFailure(t *testing.T) {
	d := digest.Of(log("running", "call a bash ask x", "call b bash ask y", "idle requires_action a b", "confirm b deny",
		`result b no {"is_error":true}`, "confirm a allow", "running", `result a no {"is_error":true}`, "call c read allow z", "idle end_turn"))
	testkit.Equal(t, fmt.Sprint(d.Calls[0].Took, d.Calls[0].Outcome, d.Calls[1].Outcome, d.Calls[2].Outcome),
		fmt.Sprint(2*time.Millisecond, facts.Failed, facts.NotRun, facts.NoResult))
	testkit.Equal(t, d.Usage.Time[digest.OnPerson], 5*time.Millisecond)
	testkit.Equal(t, d.Usage.Time[digest.InTools], 3*time.Millisecond)
}

func TestOnlyAChangeThatSucceededCounts(t *testing.T) {
	edit := func(id, permission, path string) string {
		return "call " + id + " edit " + permission + ` {"input":{"file_path":"` + path + `","old_string":"a\nb\n","new_string":"a\nc\nd\n"}}`
	}
	d := digest.Of(log(edit("1", "allow", "ok"), "result 1", edit("2", "allow", "failed"), `result 2 {"is_error":true}`,
		edit("3", "ask", "denied"), "confirm 3 deny", "result 3", edit("4", "deny", "blocked"), "result 4", edit("5", "ask", "waits"),
		`call 6 read allow {"input":{"file_path":"read"}}`, "result 6",
		`call 7 edit allow {"input":{"file_path":"ok","content":"x\n","more_edits":[{"file_path":"gone","change":"delete"},{"file_path":"new","content":"y"}]}}`, "result 7"))
	var got []string
	for _, file := range d.Files.List {
		got = append(got, fmt.Sprint(file.Path, " ", file.Added, file.Removed, len(file.Changes)))
	}
	testkit.Equal(t, got, []string{"ok 3 1 2", "gone 0 0 1", "new 1 0 1"})
}

func TestAThreadsOwnLogFillsInItsCalls(t *testing.T) {
	at := wiretest.Event
	session := model.Events{at(0, "running"), at(1, "session.thread_created thread=t"), at(10, "call a bash ask thread=t x"),
		at(20, "confirm a allow"), at(50, "thread-idle end_turn thread=t"), at(60, "idle end_turn")}
	own := model.Events{at(5, "call r read allow x"), at(6, "result r"), at(10, "call a bash ask x"), at(21, "confirm a allow"), at(30, "result a")}
	testkit.Equal(t, digest.Of(session).Calls[0].Outcome, facts.NoResult)

	joined := digest.NewJoint(session, map[string]model.Events{"t": own}).Join(session)
	d := digest.Of(joined)
	testkit.Equal(t, fmt.Sprint(joined.Len(), len(d.Calls), d.Threads.Find("t").Calls, d.Calls[1].Took), "9 2 2 10ms")
	for i := range joined.Len() {
		testkit.Equal(t, joined.Mark(i), joined.Event(i).Mark())
	}
}

func TestEveryLogAddsUp(t *testing.T) {
	for seed := range uint64(300) {
		events := log(wiretest.Story(rand.New(rand.NewPCG(seed, 0)), 60)...)
		d, calls := digest.Of(events), 0
		for _, e := range events {
			if e.Type.IsCall() {
				calls++
			}
		}
		inFolds := 0
		for i, entry := range d.Entries {
			if entry.Kind == digest.Work {
				inFolds += len(d.CallsOf(i))
			}
		}
		var total time.Duration
		for _, spent := range d.Usage.Time {
			total += spent
		}
		if len(d.Calls) != calls || inFolds != calls || total != d.Usage.Last.Sub(d.Usage.First) {
			t.Fatalf("seed %d: %d calls, %d listed, %d in folds; %v of %v", seed, calls, len(d.Calls), inFolds, total, d.Usage.Last.Sub(d.Usage.First))
		}
		if !d.Fits(events) || d.Fits(events[:len(events)-1]) {
			t.Fatalf("seed %d: a digest fits its log, and no shorter one", seed)
		}
	}
}

func TestADenyThatCameTooLateHidesNoChange(t *testing.T) {
	d := digest.Of(log(`call 1 write ask {"input":{"file_path":"a","content":"x"}}`, "confirm 1 allow", "confirm 1 deny", "result 1"))
	testkit.Equal(t, d.Files.Changes, 1)
}

func TestASubAgentsIdleGivesUpOnlyOnItsOwnCalls(t *testing.T) {
	lines := []string{
		"running", "session.thread_created thread=t", "session.thread_created thread=u",
		"call a bash allow x", "call b bash ask thread=t x", "call c bash allow thread=u x", "call d bash allow thread=t x", "result d",
		"call e bash allow thread=t x", "call e bash allow thread=u x", "thread-idle end_turn thread=t",
	}
	outcomes := func(more ...string) (all []facts.Outcome) {
		for _, call := range digest.Of(log(append(lines, more...)...)).Calls {
			all = append(all, call.Outcome)
		}
		return all
	}
	testkit.Equal(t, outcomes(), []facts.Outcome{facts.Open, facts.NoResult, facts.Open, facts.Succeeded, facts.NoResult, facts.Open})
	testkit.Equal(t, outcomes("confirm b allow")[1], facts.Open)
	testkit.Equal(t, outcomes("confirm b allow", "thread-idle end_turn thread=t")[1], facts.NoResult)
	testkit.Equal(t, outcomes("idle end_turn", "confirm b allow", "thread-idle end_turn thread=t")[:3], []facts.Outcome{facts.NoResult, facts.NoResult, facts.NoResult})
}

func BenchmarkIdleSubAgentsBesideOpenCalls(b *testing.B) {
	const calls = 20_000
	lines := []string{"running", "session.thread_created thread=t"}
	for i := range calls {
		lines = append(lines, fmt.Sprintf("call c%d bash allow x", i), "thread-idle end_turn thread=t")
	}
	events := log(lines...)
	for b.Loop() {
		digest.Of(events)
	}
}
