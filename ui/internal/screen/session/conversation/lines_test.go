package conversation

import (
	"strings"
	"testing"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/history/digest"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/tab"
)

func TestAFoldIsTalliedAgainOnlyWhenMoreIsRead(t *testing.T) {
	log := wiretest.Log("call a bash allow", "call b bash allow", `result b {"is_error":true}`)
	subject := &tab.Subject{Row: &model.Row{}, Log: log, Digest: digest.New(0, "")}
	subject.Digest.Read(log, 2)
	c := New(subject).(*conversation)
	fold := func() string { return c.workLine(0, 80).String() }

	first := fold()
	subject.Digest.Calls[0].Outcome = facts.Failed // Only a second tally would see this.
	if again := fold(); again != first {
		t.Errorf("the fold went from %q to %q", first, again)
	}
	subject.Digest.Calls[0].Outcome = facts.Open

	subject.Digest.Read(log, 3)
	if later := fold(); !strings.Contains(later, "1 failed") {
		t.Errorf("the fold misses the result: %q", later)
	}
}
