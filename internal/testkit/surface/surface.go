// Package surface guards what other programs rely on. It lists commands, flags,
// config keys and JSON fields, one fact to a line, and compares
// them with the listings of the last release in testdata/released.
package surface

import (
	"os"
	"slices"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

// Check fails the test for each released line that the current lines lack. Additions pass.
// With FREEZE_SURFACE=1 it then makes the current lines the released ones.
func Check(tb testing.TB, listing string, current []string) {
	tb.Helper()
	check(tb, testkit.Root(tb, "testdata", "released", listing+".txt"), current)
}

func check(tb testing.TB, path string, current []string) {
	tb.Helper()
	released := strings.FieldsFunc(testkit.Read(tb, path), func(r rune) bool { return r == '\n' || r == '\r' })
	if missing := Missing(released, current); len(missing) > 0 {
		tb.Errorf("these were released, as %s says, and are now gone or changed:\n%s", path, strings.Join(missing, "\n"))
		return
	}
	if os.Getenv("FREEZE_SURFACE") == "1" {
		lines := slices.Compact(slices.Sorted(slices.Values(current)))
		testkit.Must(tb, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
}

// Missing returns the released lines that are not among the current ones.
func Missing(released, current []string) []string {
	return slices.DeleteFunc(slices.Clone(released), func(line string) bool { return slices.Contains(current, line) })
}
