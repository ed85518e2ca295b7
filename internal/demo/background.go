package demo

import (
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// The scripts in this file end their turn with end_turn, although the work is not simply done.

// thread is a sub-agent's thread.
type thread struct{ id, agent string }

func (t thread) event(of model.Type) wire.Event {
	return wire.Event{Type: of, Thread: t.id, AgentName: t.agent}
}

// startThread starts a sub-agent. Run is nil unless a workflow run starts it.
func (s *stage) startThread(agentName string, run *string) thread {
	t := thread{id: ids.From("sthr", s.random.IntN), agent: agentName}
	created := t.event(model.ThreadCreated)
	created.Run = wire.Given(run)
	s.log(created)
	s.log(t.event(model.ThreadRunning))
	return t
}

// grade logs one round of a goal's grading.
func (s *stage) grade(goal string, round int, result, explanation string) {
	start := ids.New("sevt")
	s.log(wire.Event{ID: start, Type: "span.outcome_evaluation_start", Goal: goal, Iteration: &round})
	s.wait(8 * time.Second)
	s.log(wire.Event{
		Type: model.GoalGraded, Goal: goal, Iteration: &round, GradingStartID: start,
		Result: wire.Outcome{Value: result}, Explanation: explanation, Usage: &wire.Usage{Tokens: &wire.Tokens{Input: 2400, Output: 90}},
	})
}

func goalNotMet(s *stage) {
	goal := ids.From("outc", s.random.IntN)
	s.log(wire.Event{
		Type: model.UserOutcome, Goal: goal, MaxIterations: 2, Description: "A quarterly report whose totals match the ledger.",
		Rubric: &wire.Rubric{Type: "text", Content: "Every total equals the ledger's, to the cent."},
	})
	s.use(read("exports/ledger-q3.csv").returning("region,total\nnorth,48210.00\nsouth,39114.50"))
	s.say("The report is in reports/q3.md.")
	s.grade(goal, 0, "needs_revision", "5 totals differ from the ledger (scripted).")
	s.use(bash("python reconcile.py --with-refunds").returning("3 of 5 differences explained"))
	s.say("Refunds were counted twice. I have corrected three totals.")
	s.grade(goal, 1, "max_iterations_reached", "2 totals still differ from the ledger (scripted).")
	s.spend(57 * agent.Cent)
}

func openWorkflowRun(s *stage) {
	run := ids.From("wfr", s.random.IntN)
	s.say("There are 1,200 invoices, so I will start a workflow that takes them in batches.")
	s.log(wire.Event{
		Type: model.RunCreated, Run: wire.Given(&run), Name: "Check invoices", Description: "Match each invoice to its order.",
		Phases: []wire.Phase{{ID: "match", Name: "Match"}, {ID: "report", Name: "Report"}},
	})
	s.log(wire.Event{Type: model.RunRunning, Run: wire.Given(&run)})
	s.startThread("scripted checker", &run)
	s.say("The workflow has started. I will report when it ends.")
	s.spend(11 * agent.Cent)
}

func cloneFails(s *stage) {
	s.problem(wire.Problem{
		Type: "repository_clone_error", Message: "the clone of shop/handbook timed out (scripted)", Repository: "https://git.example/shop/handbook",
	}, "retrying")
	s.use(grep("on-call").returning("0 matches"))
	s.say("I found no on-call pages that are out of date.")
	s.spend(3 * agent.Cent)
}
