package demo

import (
	"time"

	"blaiseboard/internal/runner/agent"
)

// routine is work that never ends: steps that repeat, and a call that asks now and then.
type routine struct {
	steps []step
	asks  action
}

type step struct {
	thought string
	action  action
}

// ongoing has a story follow a routine, which asks after every so many steps, or never for zero.
func ongoing(st story, work routine, asksEvery int) story {
	take := func(s *stage, n int) {
		next := work.steps[n%len(work.steps)]
		s.say(next.thought)
		s.use(next.action)
		s.spend(agent.Micros(2000 + s.random.IntN(6000)))
		s.wait(time.Second)
	}
	st.resume = func(s *stage) {
		for n := 1; !s.turnIsOver(); n++ {
			take(s, n+1)
			if asksEvery > 0 && n%asksEvery == 0 {
				s.propose("That went through, so I will go on.", work.asks)
			}
		}
	}
	st.ongoing = true
	st.play = func(s *stage) {
		s.spend(agent.Micros(5+s.random.IntN(40)) * agent.Cent)
		take(s, 0)
		s.wait(st.age - 20*time.Second)
		take(s, 1)
		s.enterPresent()
		st.resume(s)
	}
	return st
}

var flakyTest = routine{
	steps: []step{
		{"I will run the test many times, to see how often it fails and whether it always fails in the same place.",
			bash("go test -run TestCheckout -count 50 ./internal/checkout").returning("--- FAIL: TestCheckout (0.31s)\n    checkout_test.go:88: cart has 2 items, want 3\nFAIL")},
		{"The cart is one item short when it fails, which looks like two writers racing. I will read how items are added.",
			read("internal/checkout/cart.go").returning("func (c *Cart) Add(item Item) {\n\tc.items = append(c.items, item)\n}")},
		{"Add appends with no lock. I need to know who calls it from more than one goroutine.",
			grep(`go .*\.Add\(`).returning("internal/checkout/offers.go:41:\t\tgo cart.Add(freeGift)")},
		{"The free gift is added in the background. The race detector should confirm that this is the other writer.",
			bash("go test -race -run TestCheckout ./internal/checkout").returning("WARNING: DATA RACE\nWrite at cart.go:19 by goroutine 12")},
	},
	asks: bash("git commit -am 'Lock the cart while adding an item' && git push").returning("1 file changed, 4 insertions(+)"),
}

var dependencyAudit = routine{
	steps: []step{
		{"I will list the direct dependencies first, and then take them a batch at a time.",
			bash("go list -m all | wc -l").returning("148")},
		{"This batch is all under MIT or BSD terms. One has had no release for four years, so I will see whether it has a successor.",
			tool("web_search", input{Query: "maintained fork of the csv streaming library"}).returning("10 results")},
		{"There is a maintained fork with the same interface. I will note it, and see how much of our code would be touched.",
			grep("csvstream").returning("6 matches in 2 files")},
	},
}

var noisyLogs = routine{
	steps: []step{
		{"I will count yesterday's log lines by message, to see which few make up most of the volume.",
			bash("logcli query --since 24h | sort | uniq -c | sort -rn | head -3").returning("912044 health check ok\n310220 cache miss\n  8113 slow query")},
		{"Health checks are three quarters of everything. I will find where that line is written.",
			grep("health check ok").returning("internal/web/health.go:22")},
		{"It is logged at the info level on every probe. Before I lower it, I will check that no alert depends on it.",
			read("deploy/alerts.yml").returning("- alert: NoHealthChecks\n  expr: absent(up)")},
	},
	asks: bash("kubectl -n staging set env deployment/web LOG_LEVEL=warn").returning("deployment.apps/web env updated"),
}
