package session_test

import "testing"

func TestThePanelSaysWhatHoldsAnEnvironmentUpAndWhatMendsIt(t *testing.T) {
	s := open(t, "running", `blaise.holdup {"cause":"in the start hook of db","plug":"db","hook":"start","content":[{"type":"text","text":"connecting\nPassword: "}]}`)
	s.See("start of db, for", "│ connecting", "│ Password:", "[p] Stop the hook")

	s.Emit("s", `blaise.environment {"environment":{"state":"lost","losses":["the container was removed"]}}`, "idle retries_exhausted")
	s.See("lost: the next message starts a new one", "Lost     the container was removed", "Send a message", "!Stop the hook")

	s.Emit("s", `blaise.environment {"environment":{"state":"ended","plugs":[{"name":"db","failure":"disk busy"},{"name":"tree","detail":"work is left in /w"}]}}`, "terminated")
	s.See("Failed   the teardown of db failed: disk busy", "Left     work is left in /w", "[e] Try the teardown again", "!ended, and torn down")
}
