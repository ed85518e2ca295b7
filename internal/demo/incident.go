package demo

import (
	"fmt"
	"strings"
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

const second = time.Second

// doubleCharges is the long session: four turns, with sub-agents, a workflow run, a failure, edits and a verdict.
func doubleCharges() story {
	return story{
		title: "Stop the double charges", agent: coder, age: 26 * time.Minute, cap: 1000, play: investigate, afterwards: playFollowUps,
		request: "Support has 14 reports of customers who were charged twice since Tuesday.\nFind the cause. Do not change anything yet.",
		followUps: []followUp{
			{70 * second, "Fix it, with a test that fails without the fix.", fixCharges},
			{50 * second, "Who else was charged twice? Check every region, not only those who wrote in.", findTheCharged},
			{80 * second, "Try the migration on staging, and write it up for support.", tryOnStaging},
		},
	}
}

// ticks writes Markdown's backticks, which a raw string cannot hold, for each ´.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

func edit(path, before, after string) action {
	return tool("edit", input{FilePath: path, OldString: before, NewString: after}).returning("Edited " + path)
}

func write(path, content string) action {
	return tool("write", input{FilePath: path, Content: content}).returning("Wrote " + path)
}

func investigate(s *stage) {
	s.think(9*second, 11_800)
	s.say("I will have one sub-agent read the gateway's logs and another Tuesday's deploys, while I read the payment code.")
	logs := s.delegate("log reader", "Find the 14 reported orders in the gateway's logs. What do their requests have in common?")
	s.step(2*second, read("support/double-charges.csv").returning("order,charged_at\n88213,Tue 14:07\n88240,Tue 14:31\n… 12 more").by(logs))
	history := s.delegate("historian", "List what was deployed on Tuesday that touches payments or the HTTP client.")
	s.step(3*second, bash("git log --since=monday --until=wednesday --oneline -- internal/pay internal/httpx").
		returning("5be20aa Lower the gateway timeout to 3 s\n91c07f3 Log the gateway's request id").by(history))
	s.step(second, grep("gateway.Charge(").returning("internal/pay/charge.go:41\ninternal/pay/subscription.go:88"))
	s.step(second, read("internal/pay/charge.go").returning("package pay\n\n// Charge takes payment for an order.\n… 96 lines"))
	s.step(second, read("internal/httpx/retry.go").returning("package httpx\n\n// Retry calls f until it succeeds, at most three times.\n… 58 lines"))
	s.step(48*second, bash("logs query --service gateway --since tue --orders support/double-charges.csv").
		returning("28 requests for 14 orders\nfirst:  timeout after 3.0 s (14 of 14)\nsecond: 200 OK (14 of 14)").by(logs))
	s.step(2*second, bash("git show 5be20aa --stat").returning(" internal/pay/config.go | 2 +-").by(history))
	s.finishThread(history, ticks("One change matters: ´5be20aa´ lowered the gateway timeout from 30 s to 3 s, on Tuesday at 13:52."), 19)
	s.think(21*second, 9_400)
	s.step(64*second, bash("logs query --service gateway --since tue --field idempotency_key").returning("28 requests, 28 distinct keys").by(logs))
	s.finishThread(logs, "Every order has two requests. The first timed out after 3 s but **was charged**, and the second has another idempotency key.", 41)
	s.think(26*second, 3_100)
	s.say(ticks(`## The cause

A retry makes a **new idempotency key**, so the gateway takes it for a new payment:

´´´go
return httpx.Retry(ctx, func() error {
	key := uuid.NewString() // A new key on every try.
	return gateway.Charge(ctx, key, order.Total)
})
´´´

That was harmless until Tuesday, when ´5be20aa´ cut the timeout from 30 s to 3 s. Since then a slow charge times out on our side, succeeds on theirs, and is tried again.`))
	s.spend(34 * agent.Cent)
}

const (
	chargeBefore = `	return httpx.Retry(ctx, func() error {
		key := uuid.NewString()
		return gateway.Charge(ctx, key, order.Total)
	})
`
	chargeAfter = `	// Every try sends the same key, so the gateway charges once.
	key := idempotencyKey(order)
	return httpx.Retry(ctx, func() error {
		return gateway.Charge(ctx, key, order.Total)
	})
`
	keySource = `package pay

// idempotencyKey is the same for every try at one payment.
func idempotencyKey(order Order) string {
	return "order-" + order.ID
}
`
	chargeTest = `package pay

func TestASlowGatewayChargesOnce(t *testing.T) {
	gateway := fakeGateway(t, slowFirstReply)
	if err := Charge(t.Context(), anOrder()); err != nil {
		t.Fatal(err)
	}
	if n := gateway.Charges(); n != 1 {
		t.Errorf("charged %d times", n)
	}
}
`
	migration = `ALTER TABLE payments ADD COLUMN attempt integer NOT NULL DEFAULT 1;
CREATE UNIQUE INDEX payments_once ON payments (order_id, attempt);
`
)

func fixCharges(s *stage) {
	s.think(14*second, 1_200)
	s.say("The key will come from the order, so that every try sends the same one.")
	s.step(second, write("internal/pay/charge_test.go", chargeTest))
	s.step(second, write("internal/pay/key.go", keySource))
	s.step(second, edit("internal/pay/charge.go", chargeBefore, chargeAfter))
	s.think(6*second, 4_600)
	s.step(38*second, bash("go test ./internal/pay/...").failing(`--- FAIL: TestANewCardAfterADecline (0.02s)
    decline_test.go:31: the second card was declined too: the gateway repeated its first answer
FAIL	shop/internal/pay	36.114s`))
	s.think(31*second, 2_900)
	s.say("That test is right. A customer who tries another card needs a new key, so the key must count attempts as well.")
	s.step(second, read("internal/pay/decline_test.go").returning("package pay\n… 44 lines"))
	s.step(second, edit("internal/pay/key.go", "\treturn \"order-\" + order.ID\n", "\treturn fmt.Sprintf(\"order-%s-%d\", order.ID, order.Attempt)\n"))
	s.step(second, write("migrations/0042_payment_attempts.sql", migration))
	s.step(41*second, bash("go test -race ./internal/pay/...").returning("ok  \tshop/internal/pay\t39.870s"))
	s.think(8*second, 5_200)
	reviewer := s.delegate("reviewer", "Review the change to internal/pay. Look for any other path that can charge twice.")
	s.step(2*second, bash("git diff -- internal/pay migrations").returning(" 4 files changed, 22 insertions(+), 1 deletion(-)").by(reviewer))
	s.step(second, read("internal/pay/subscription.go").returning("package pay\n… 131 lines").by(reviewer))
	s.step(75*second, bash("go test -count 20 -run Renewal ./internal/pay").returning("ok  \tshop/internal/pay\t71.302s").by(reviewer))
	s.finishThread(reviewer, ticks("The fix is sound, but ´subscription.go´ makes its own key in the same way."), 36)
	s.think(9*second, 1_900)
	s.step(second, edit("internal/pay/subscription.go", "\t\tkey := uuid.NewString()\n", "\t\tkey := idempotencyKey(renewal.Order)\n"))
	s.step(40*second, bash("go test -race ./internal/pay/...").returning("ok  \tshop/internal/pay\t38.551s"))
	s.say(ticks(`Fixed, for orders and for renewals:

1. Every try at one payment sends the same key, ´order-ID-ATTEMPT´.
2. A new card is a new attempt, which needs migration ´0042´.
3. ´TestASlowGatewayChargesOnce´ covers the slow gateway.`))
	s.spend(88 * agent.Cent)
}

func findTheCharged(s *stage) {
	s.think(12*second, 900)
	s.say("That is 61,000 payments in three ledgers, so I will start a workflow with a checker for each region.")
	run := ids.From("wfr", s.random.IntN)
	s.log(wire.Event{
		Type: model.RunCreated, Run: wire.Given(&run), Name: "Reconcile", Description: "Match each charge to its order.",
		Phases: []wire.Phase{{ID: "match", Name: "Match"}},
	})
	s.log(wire.Event{Type: model.RunRunning, Run: wire.Given(&run)})
	regions := []struct {
		name    string
		batches int
		cost    model.Cents
		thread  thread
	}{{name: "apac", batches: 4, cost: 44}, {name: "eu", batches: 9, cost: 97}, {name: "us", batches: 13, cost: 142}}
	for i := range regions {
		regions[i].thread = s.startThread(regions[i].name+" checker", &run)
	}
	for batch := 1; batch <= regions[len(regions)-1].batches; batch++ {
		for _, region := range regions {
			if batch <= region.batches {
				check := bash(fmt.Sprintf("ledger duplicates --region %s --since tue --batch %d", region.name, batch))
				s.step(time.Duration(14+s.random.IntN(9))*second, check.returning("2,350 payments checked").by(region.thread))
			}
			if batch == region.batches {
				s.finishThread(region.thread, "", region.cost)
			}
		}
	}
	s.log(wire.Event{Type: model.RunEnded, Run: wire.Given(&run), Result: wire.Outcome{Run: &wire.RunResult{Type: "completed"}}})
	s.think(24*second, 31_000)
	s.say(`**53 customers** were charged twice, of whom 14 wrote in.

| Region | Payments | Charged twice | To refund |
|---|--:|--:|--:|
| us | 30,550 | 29 | $2,214.10 |
| eu | 21,150 | 18 | $1,307.45 |
| apac | 9,400 | 6 | $388.00 |`)
	s.spend(52 * agent.Cent)
}

func tryOnStaging(s *stage) {
	s.think(7*second, 700)
	s.approved(3*time.Minute, 19*second, bash("make migrate ENV=staging").returning("applied 0042_payment_attempts (18.2 s, no locks held over 40 ms)"))
	s.step(52*second, bash("make smoke ENV=staging GATEWAY_DELAY=5s").returning("200 orders, 200 charges, 0 duplicates"))
	s.think(18*second, 2_400)
	s.step(second, write("docs/incidents/double-charges.md",
		"# Double charges\n\nFrom Tuesday 13:52, a slow payment could be charged twice.\n\n53 customers are owed $3,909.55. Each gets a refund and an apology.\n"))
	s.say(ticks(`The double charges are fixed on staging.

| Check | Before | After |
|---|--:|--:|
| Duplicates in 200 slow orders | 200 | 0 |
| Longest lock of the migration | | 40 ms |

- The cause was a new idempotency key on each retry.
- **53 customers** are owed $3,909.55. The write-up is in ´docs/incidents/´.
- The gateway's rules are in [its guide](https://gateway.example/retries).

Should I apply this to production?`))
	s.spend(29 * agent.Cent)
}
