//go:build unix

package e2e

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// storyOf holds a written session that ends in each state.
var storyOf = map[model.State][]string{
	model.NeedsAction:   {"running", "call a read allow x", "result a ok", "call b bash ask make", "idle requires_action b"},
	model.BudgetReached: {"running", "usage 51 50", "idle budget_reached"},
	model.Failed:        {"running", "error billing_error exhausted no credit", "idle retries_exhausted"},
	model.Refused:       {"running", "idle refusal"},
	model.Unknown:       {"running", "idle novel"},
	model.Interrupted:   {"running", "call a bash ask make", "idle requires_action a", "interrupt", "idle end_turn"},
	model.Retrying:      {"running", "error model_overloaded_error retrying busy", "rescheduled"},
	model.Running:       {"running", "idle end_turn", "running", "call a bash allow make"},
	model.Queued:        {"running", "idle end_turn", "message queued and the docs"},
	model.Finished:      {"running", "call a bash ask make", "idle requires_action a", "confirm a deny", "running", "says done", "idle end_turn"},
	model.Terminated:    {"running", "idle end_turn", "terminated"},
}

func TestEveryStateReadsTheSameInExplainAReplayAndLive(t *testing.T) {
	t.Parallel()
	for _, state := range model.States() {
		if state == model.New {
			continue // It has no events, and so no file.
		}
		t.Run(string(state), func(t *testing.T) {
			o := newOperator(t)
			o.Write("log.jsonl", wiretest.JSONLines(wiretest.Log(storyOf[state]...)))
			o.host.Add("s", "work", storyOf[state]...)
			for _, target := range []string{"log.jsonl", "s"} {
				got := gjson.Get(o.run(0, "explain", "--json", target), "[state,events]").Raw
				testkit.Equal(t, got, fmt.Sprintf("[%q,%d]", state, len(storyOf[state])))
			}
			replay := o.start("replay", "log.jsonl")
			replay.See("REPLAY")
			replay.Press(">", "the end")
			seeRow(t, replay, "▸", state.Words())
			live := o.board()
			live.See("work", "!not read yet", "!catching up", "!stale")
			seeRow(t, live, "▸", state.Words())
		})
	}
}
