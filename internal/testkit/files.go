package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the module's directory, with elems added.
func Root(tb testing.TB, elems ...string) string {
	tb.Helper()
	_, thisFile, _, known := runtime.Caller(0)
	if !known || !filepath.IsAbs(thisFile) {
		tb.Fatal("cannot find the module's directory: run the tests without -trimpath")
	}
	return filepath.Join(filepath.Dir(thisFile), "..", "..", filepath.Join(elems...))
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
