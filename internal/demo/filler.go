package demo

import (
	"fmt"
	"math/rand/v2"
	"time"

	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

var (
	services = []string{"billing", "search", "checkout", "gateway", "mailer", "catalogue", "accounts", "reports", "uploads", "ledger", "shipping"}
	chores   = []string{"Update the linter in", "Add tests to", "Remove dead code from", "Document the API of", "Speed up the build of", "Fix the warnings in"}
)

// fillerStory is a session beyond the cast. One in twenty runs, and nearly all the rest are done.
func fillerStory(n int, random *rand.Rand) story {
	service := services[random.IntN(len(services))]
	chore := chores[random.IntN(len(chores))] + " " + service
	st := story{
		title: fmt.Sprintf("%s #%d", chore, n+1), request: chore + ".",
		agent: []agent.Profile{coder, operator, researcher}[random.IntN(3)],
		age:   time.Minute + time.Duration(random.Int64N(int64(20*time.Minute))),
	}
	switch {
	case n%20 == 0:
		return ongoing(st, []routine{flakyTest, noisyLogs}[random.IntN(2)], 100+random.IntN(400))
	case n%100 == 33:
		st.play = func(s *stage) {
			s.say("The change is ready.")
			s.propose("It is pushed.", bash("git push origin tidy-"+service).returning("1 commit pushed"))
		}
		return st
	case n%100 == 67:
		st.play = outOfCredit
	default:
		st.cap = model.Cents(100 * random.IntN(6))
		st.play = func(s *stage) {
			s.use(bash("go test ./services/" + service + "/...").returning("ok  \tshop/services/" + service + "\t2.104s"))
			s.say("That is done, and the tests of " + service + " pass.")
			s.spend(agent.Micros(3+s.random.IntN(80)) * agent.Cent)
		}
	}
	st.age += 10*time.Minute + time.Duration(random.Int64N(int64(48*time.Hour)))
	return st
}
