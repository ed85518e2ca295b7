package wiretest

import (
	"os"
	"testing"

	"blaiseboard/internal/testkit"
)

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
