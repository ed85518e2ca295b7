package demo

import (
	"fmt"
	"strings"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/model"
)

// The scripts in this file stop on a call that waits.

func clearCaches(s *stage) {
	s.say("I will see what takes the space first.")
	s.use(bash("du -sh /var/cache/ci/*").gives("18G\t/var/cache/ci/2025\n6.2G\t/var/cache/ci/2026"))
	s.spend(12 * agent.Cent)
	s.say("Last year's caches hold 18 GB, and no build has read them since January.")
	s.propose("Done. The disk has 18 GB more room.", bash("rm -rf /var/cache/ci/2025").gives("removed 41 caches"))
}

func raiseTimeout(s *stage) {
	const path = "internal/upload/client.go"
	const before = "func newClient() *http.Client {\n\treturn &http.Client{\n\t\tTimeout: 30 * time.Second,\n\t}\n}"
	const after = "func newClient() *http.Client {\n\treturn &http.Client{\n\t\t// A 2 GB upload takes minutes on a slow line.\n\t\tTimeout: 10 * time.Minute,\n\t}\n}"
	s.use(grep("Timeout:").gives(path + ":14:\t\tTimeout: 30 * time.Second,"))
	s.use(read(path).gives(before))
	s.spend(7 * agent.Cent)
	s.say("The client gives every upload 30 seconds, whatever its size.")
	s.propose("Uploads now have ten minutes.", tool("edit", input{FilePath: path, OldString: before, NewString: after}).gives("edited "+path))
}

func rotateCertificates(s *stage) {
	s.use(bash("kubectl -n staging get certificates").gives("NAME   READY   EXPIRES\napi    True    3d\nweb    True    3d"))
	s.spend(9 * agent.Cent)
	s.say("Two certificates expire in three days. I will renew them, and restart the ingress to load them.")
	s.propose("Both certificates are good for another 90 days.",
		bash("cmctl -n staging renew api web").gives("renewal requested for 2 certificates"),
		bash("kubectl -n staging rollout restart deployment/ingress").gives("deployment.apps/ingress restarted"))
}

// backfill asks for a long command whose last lines are the ones that matter.
func backfill(s *stage) {
	var script strings.Builder
	script.WriteString("psql \"$STAGING_DATABASE\" <<'SQL'\nBEGIN;\n")
	regions := []string{"north", "east", "south", "west"}
	for prefix := 10; prefix < 100; prefix++ {
		fmt.Fprintf(&script, "UPDATE customers SET region = '%s' WHERE region IS NULL AND postcode LIKE '%d%%';\n", regions[prefix/25], prefix)
	}
	script.WriteString("DELETE FROM customers WHERE region IS NULL;\nCOMMIT;\nSQL")
	s.use(bash(`psql "$STAGING_DATABASE" -c 'SELECT count(*) FROM customers WHERE region IS NULL'`).gives("count\n-----\n 5120"))
	s.spend(31 * agent.Cent)
	s.say("5,120 customers have no region. The postcode gives it for most of them.")
	s.propose("No customer is without a region now.", bash(script.String()).gives("UPDATE 4977\nDELETE 143\nCOMMIT"))
}

func subAgent(s *stage) {
	thread := wire.Event{Type: model.ThreadRunning, Thread: ids.From("sthr", s.random.IntN), AgentName: "scripted tester"}
	s.use(bash("git diff --stat main...login").gives(" 9 files changed, 412 insertions(+), 388 deletions(-)"))
	s.spend(22 * agent.Cent)
	s.say("The change reads well. A sub-agent will run the tests against a fresh database.")
	s.log(thread)
	tests := bash("make reset-test-db && go test ./internal/login/...").gives("ok  \tshop/internal/login\t4.210s")
	tests.Thread = thread.Thread
	s.propose("The sub-agent's tests pass, so the branch can be merged.", tests)
	thread.Type = model.ThreadTerminated
	s.log(thread)
}

func customTool(s *stage) {
	s.say("I will look the order up.")
	s.spend(3 * agent.Cent)
	lookup := tool("lookup_order", input{Query: "order 88213"})
	lookup.Custom = true
	if answer := s.ask(lookup)[0]; answer.IsError != nil && *answer.IsError {
		s.say("The lookup failed, so I cannot say where the refund is.")
	} else {
		s.say(fmt.Sprintf("The order system says: %.200s", wire.Words(answer.Content)))
	}
	s.spend(agent.Cent)
}

func renameTable(s *stage) {
	s.use(grep("orders_v2").gives("37 matches in 12 files"))
	s.spend(18 * agent.Cent)
	s.say("The old orders table is in the way, so I will drop it first.")
	s.propose("The table is renamed.", bash(`psql "$DATABASE" -c 'DROP TABLE orders'`).gives("DROP TABLE"))
}
