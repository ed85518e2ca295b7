package demo

import (
	"fmt"
	"strings"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/scripted"
	"blaiseboard/model"
)

// The scripts in this file stop on a call that waits.

func clearCaches(s *stage) {
	s.say("I will see what takes the space first.")
	s.use(bash("du -sh /var/cache/ci/*").returning("18G\t/var/cache/ci/2025\n6.2G\t/var/cache/ci/2026").judged(model.PermissionAllow, ""))
	s.spend(12 * agent.Cent)
	s.say("Last year's caches hold 18 GB, and no build has read them since January.")
	s.propose("Done. The disk has 18 GB more room.", bash("rm -rf /var/cache/ci/2025").returning("removed 41 caches").judged(model.PermissionAsk, "indeterminate"))
}

func raiseTimeout(s *stage) {
	const path = "internal/upload/client.go"
	const before = "func newClient() *http.Client {\n\treturn &http.Client{\n\t\tTimeout: 30 * time.Second,\n\t}\n}"
	const after = "func newClient() *http.Client {\n\treturn &http.Client{\n\t\t// A 2 GB upload takes minutes on a slow line.\n\t\tTimeout: 10 * time.Minute,\n\t}\n}"
	s.use(grep("Timeout:").returning(path + ":14:\t\tTimeout: 30 * time.Second,"))
	s.use(read(path).returning(before))
	s.spend(7 * agent.Cent)
	s.say("The client gives every upload 30 seconds, whatever its size.")
	s.propose("Uploads now have ten minutes.", tool("edit", input{FilePath: path, OldString: before, NewString: after}).returning("edited "+path))
}

func rotateCertificates(s *stage) {
	s.use(bash("kubectl -n staging get certificates").returning("NAME   READY   EXPIRES\napi    True    3d\nweb    True    3d"))
	s.spend(9 * agent.Cent)
	s.say("Two certificates expire in three days. I will renew them, and restart the ingress to load them.")
	s.propose("Both certificates are good for another 90 days.",
		bash("cmctl -n staging renew api web").returning("renewal requested for 2 certificates"),
		bash("kubectl -n staging rollout restart deployment/ingress").returning("deployment.apps/ingress restarted"))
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
	s.use(bash(`psql "$STAGING_DATABASE" -c 'SELECT count(*) FROM customers WHERE region IS NULL'`).returning("count\n-----\n 5120"))
	s.spend(31 * agent.Cent)
	s.say("5,120 customers have no region. The postcode gives it for most of them.")
	s.propose("No customer is without a region now.", bash(script.String()).returning("UPDATE 4977\nDELETE 143\nCOMMIT"))
}

// subAgent has a sub-agent's call wait while the main agent goes on, so the session is never idle for it.
func subAgent(s *stage) {
	thread := s.startThread("scripted tester", nil)
	s.use(bash("git diff --stat main...login").returning(" 9 files changed, 412 insertions(+), 388 deletions(-)"))
	s.spend(22 * agent.Cent)
	s.say("A sub-agent will run the tests against a fresh database. Meanwhile I will go on reading.")
	tests := bash("make reset-test-db && go test ./internal/login/...").returning("ok  \tshop/internal/login\t4.210s")
	tests.Thread = thread.id
	tests.RunsOn = true
	question := s.report.Ask(tests.judged(model.PermissionAsk, "indeterminate").Call)[0]
	s.use(read("internal/login/session.go").returning("package login"))
	s.enterPresent()
	answer := s.awaitAnswer(question, tests)
	s.log(thread.event(model.ThreadTerminated))
	if answer.Verdict() == model.Allow {
		s.say("The change reads well and the sub-agent's tests pass, so the branch can be merged.")
	} else {
		s.say(scripted.AfterVerdict(false, answer.DenyMessage))
	}
	s.spend(2 * agent.Cent)
}

// customTool makes a custom call that asks: it waits for a verdict, and then for its result.
func customTool(s *stage) {
	s.say("I will look the order up.")
	s.spend(3 * agent.Cent)
	lookup := tool("lookup_order", input{Query: "order 88213"})
	lookup.Custom = true
	lookup.VerdictFirst = true
	answer := s.ask(lookup)[0]
	switch {
	case answer.Verdict() == model.Deny:
		s.say(scripted.AfterVerdict(false, answer.DenyMessage))
	case answer.IsError != nil && *answer.IsError:
		s.say("The lookup failed, so I cannot say where the refund is.")
	default:
		s.say(fmt.Sprintf("The order system says: %.200s", wire.Words(answer.Content)))
	}
	s.spend(agent.Cent)
}

func renameTable(s *stage) {
	s.use(grep("orders_v2").returning("37 matches in 12 files"))
	s.spend(18 * agent.Cent)
	s.say("The old orders table is in the way, so I will drop it first.")
	s.propose("The table is renamed.", bash(`psql "$DATABASE" -c 'DROP TABLE orders'`).returning("DROP TABLE"))
}
