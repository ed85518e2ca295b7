package wiretest

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Root returns the module's directory, with elems added.
func Root(tb testing.TB, elems ...string) string {
	tb.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, "lessons.go")); missing == nil {
			return filepath.Join(append([]string{dir}, elems...)...)
		}
	}
	tb.Fatalf("cannot find the module's root: %v", err)
	return ""
}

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
	dir := Root(tb, "..", "shared", "recordings")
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

// Must fails the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Read returns a file's content.
func Read(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	Must(tb, err)
	return string(data)
}

// Write makes a temporary file, and returns its path.
func Write(tb testing.TB, name, content string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	Must(tb, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Eventually waits for a condition. It is patient, as the machine may be busy.
// The check returns "" once it holds, and otherwise says what it found.
func Eventually(tb testing.TB, check func() string) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(3 * time.Millisecond) {
		found := check()
		if found == "" {
			return
		}
		if time.Now().After(deadline) {
			tb.Fatal("gave up waiting: " + found)
		}
	}
}

// Unless returns the complaint unless ok, for [Eventually].
func Unless(ok bool, complaint string) string {
	if ok {
		return ""
	}
	return complaint
}
