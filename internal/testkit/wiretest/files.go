package wiretest

import (
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/internal/testkit"
)

// Capture is a real capture of the hosted service, and the right answers at its end.
type Capture struct {
	File, State string
	Calls       int
	// Cost and Cap are -1 where the right answer is null.
	Cost, Cap, Events int
}

// Captures lists the real captures. They lie beside the checkout, and the test skips without them.
func Captures(tb testing.TB) []Capture {
	tb.Helper()
	dir := testkit.Root(tb, "..", "shared", "recordings")
	if _, err := os.Stat(dir); err != nil {
		tb.Skip("the real captures are not beside this checkout, in ../shared/recordings")
	}
	captures := []Capture{
		{"sse-bash-turn-2026-04.sse", "finished", 1, -1, -1, 11},
		{"sse-bash-turn-2026-11.sse", "finished", 1, 0, -1, 13},
		{"sse-multiagent-allow-deny-interrupt.sse", "finished", 2, 4, 25, 39},
		{"sse-multiagent-child-thread.sse", "unknown", 1, -1, -1, 10},
		{"sse-archive-terminated.sse", "terminated", 0, -1, -1, 1},
		{"excerpt-console-export-2026-04-parallel-tools.json", "running", 2, -1, -1, 8},
	}
	for i := range captures {
		captures[i].File = filepath.Join(dir, captures[i].File)
	}
	return captures
}

// Eventually waits until check returns "". Any other text says what it found instead.
func Eventually(tb testing.TB, check func() string) {
	tb.Helper()
	var found string
	holds := func() bool {
		found = check()
		return found == ""
	}
	if !testkit.Poll(holds) {
		tb.Fatal("gave up waiting: " + found)
	}
}

// Unless returns the complaint unless ok, for [Eventually].
func Unless(ok bool, complaint string) string {
	if ok {
		return ""
	}
	return complaint
}

// Generated checks that a page of the docs is what the code now gives. With UPDATE_DOCS=1 it rewrites the page.
func Generated(tb testing.TB, page, title, body string) {
	tb.Helper()
	const how = "UPDATE_DOCS=1 go test -run Reference ./cmd/..."
	path, want := testkit.Root(tb, "docs", page), "# "+title+"\n\n<!-- Generated: "+how+" -->\n\n"+body
	if os.Getenv("UPDATE_DOCS") == "1" {
		testkit.Must(tb, os.WriteFile(path, []byte(want), 0o644))
	}
	if testkit.Read(tb, path) != want {
		tb.Errorf("docs/%s is stale: run %s", page, how)
	}
}
