package wordlog_test

import (
	"fmt"
	"strings"
	"testing"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/testkit"
)

func TestAResultGoesToTheOldestCallThatRuns(t *testing.T) {
	const call, result = "out tool call bash {} permission: ", "out tool result "
	var page strings.Builder
	for i, line := range []string{
		call + "ask", call + "ask", call + "allow", call + "allow", call + "allow", call + "deny", call + "ask",
		result + "event 4: ok", result + "ok",
		"in confirmation event 7: allow", "in confirmation event 2: allow", "in confirmation event 2: allow",
		"in confirmation event 1: deny", "in confirmation event 1: allow",
		result + "ok", result + "ok", result + "ok", result + "ok",
	} {
		fmt.Fprintln(&page, i+1, line)
	}
	logs, err := wordlog.Parse(page.String())
	testkit.Must(t, err)
	var answered []string
	for _, e := range logs[0].Events {
		if e.Type.IsResult() {
			answered = append(answered, e.Call)
		}
	}
	testkit.Equal(t, answered, []string{"4", "3", "2", "5", "7", ""})
}

// BenchmarkManyOpenCalls opens all its calls, and then answers them from the last.
func BenchmarkManyOpenCalls(b *testing.B) {
	const calls = 100_000
	var page strings.Builder
	for i := range calls {
		fmt.Fprintln(&page, i+1, "out tool call bash {}")
	}
	for i := range calls {
		fmt.Fprintf(&page, "%d out tool result event %d: ok\n", calls+i+1, calls-i)
	}
	for b.Loop() {
		_, err := wordlog.Parse(page.String())
		testkit.Must(b, err)
	}
}
