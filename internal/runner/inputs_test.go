package runner_test

import (
	"slices"
	"testing"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// everyOrder returns each run of messages and interrupts that is this long.
func everyOrder(length int) [][]wire.Input {
	if length == 0 {
		return [][]wire.Input{nil}
	}
	var orders [][]wire.Input
	for _, start := range everyOrder(length - 1) {
		orders = append(orders, append(slices.Clone(start), wire.Message("hello")), append(slices.Clone(start), wire.Interrupt()))
	}
	return orders
}

// The only slot is taken, so whatever is queued stays so for as long as the test looks.
func TestASessionIsQueuedExactlyWhenItWillRun(t *testing.T) {
	w := newWorld(t, runner.Config{MaxRuns: 1})
	holder := w.New(0)
	call := holder.Say("ask", model.NeedsAction).Waiting[0]
	var willRun []rt.Session
	for _, inputs := range everyOrder(5) {
		s := w.New(0)
		s.Send(inputs...)
		testkit.Eventually(t, "each interrupt is taken up", func() bool {
			return !slices.ContainsFunc(s.Events(model.UserInterrupt), func(e model.Event) bool { return e.Queued })
		})
		endsOnAMessage := inputs[len(inputs)-1].Type == model.UserMessage
		if state := s.Summary().State; (state == model.Queued) != endsOnAMessage {
			t.Fatalf("the session is %s:\n%s", state, s.Log())
		}
		if endsOnAMessage {
			willRun = append(willRun, s)
		}
	}
	holder.Send(rt.Verdict(call.ID, model.Allow, ""))
	for _, s := range willRun {
		s.Stops(model.Finished)
	}
}
