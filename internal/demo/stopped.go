package demo

import (
	"time"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// The scripts in this file go quiet with nothing to answer, each for its own reason.

func releaseNotes(s *stage) {
	s.use(bash("git log --oneline v2.3..main").returning("a41f9c2 Add saved searches\n77be013 Fix rounding of refunds\n0c95d1e Drop the old export format"))
	s.say("The draft is in docs/releases/2.4.md. It has one feature, one fix, and one removal that needs a warning at the top.")
	s.spend(14 * agent.Cent)
}

func upgradeClient(s *stage) {
	s.use(grep("payments/v4").returning("23 matches in 9 files"))
	for _, name := range []string{"checkout", "refunds", "invoices"} {
		s.use(read("internal/" + name + "/pay.go").returning("package " + name))
		s.say("Moved " + name + " to the new client.")
		s.spend(68 * agent.Cent)
	}
	<-s.ctx.Done() // That was past the cap, so the runner stops the turn.
}

func finishUpgrade(s *stage) {
	s.say("Going on with the last six files.")
	s.use(bash("go build ./...").returning(""))
	s.say("Every caller now uses version 5.")
	s.spend(agent.Cent)
}

func outOfCredit(s *stage) {
	s.use(read("exports/tickets.csv").returning("id,subject\n4411,Cannot reset my password\n4412,Charged twice"))
	s.spend(41 * agent.Cent)
	s.err = &wire.Problem{Type: "billing_error", Message: "The account has no credit left (scripted)."}
}

func overloaded(s *stage) {
	s.use(bash("go test -bench Search -cpuprofile cpu.out ./internal/search").returning("BenchmarkSearch-8   \t      31\t  38211904 ns/op"))
	s.spend(16 * agent.Cent)
	for range 6 {
		s.problem(wire.Problem{Type: "model_overloaded_error", Message: "The model is overloaded (scripted)."}, "retrying")
		s.log(wire.Event{Type: model.SessionRescheduled})
		s.enterPresent()
		s.wait(time.Minute)
		s.log(wire.Event{Type: model.SessionRunning})
	}
	s.say("Most of the time goes to compiling one regular expression for every result.")
	s.spend(5 * agent.Cent)
}

func triage(s *stage) {
	s.problem(wire.Problem{Type: "mcp_authentication_failed_error", Message: "its token has expired (scripted)", Server: "tracker"}, "exhausted")
	s.say("I found no new bug reports to label.")
	s.spend(2 * agent.Cent)
}

func refuse(s *stage) {
	s.say("I will not help to break into a site or to copy its users' data.")
	s.spend(agent.Cent)
	s.outcome = agent.Outcome{Stop: model.StopRefusal, Explanation: "The request asks for access without permission (scripted)."}
}

func checkLinks(s *stage) {
	s.use(bash("linkcheck help/en").returning("412 links, 3 broken"))
	s.say("Three links are broken, all to the old pricing page.")
	s.spend(6 * agent.Cent)
}

// newStopReason shows what the board does with a stop reason that it does not know.
func newStopReason(s *stage) {
	s.use(tool("web_search", input{Query: "job queue libraries compared"}).returning("10 results"))
	s.say("I have notes on two of the three.")
	s.spend(27 * agent.Cent)
	s.outcome.Stop = "scripted_new_reason"
}

func bumpYear(s *stage) {
	s.use(grep("Copyright 2025").returning("64 matches in 64 files"))
	s.say("All 64 headers are up to date.")
	s.spend(4 * agent.Cent)
}
