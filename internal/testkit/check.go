// Package testkit holds the helpers that any test may use: checks, waits, files,
// and the programs that tests build. The kits for one subject are in the packages below it.
package testkit

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Must fails the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Diff is [cmp.Diff] for a test that compares many values: it is far quicker when they are the same.
func Diff[T any](want, got T) string {
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return cmp.Diff(want, got)
}

// Equal fails the test unless two values are the same.
func Equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := Diff(want, got); diff != "" {
		tb.Fatalf("wrong value (-want +got):\n%s", diff)
	}
}

// Contains fails the test unless a text holds each of the parts.
func Contains(tb testing.TB, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			tb.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// Need skips a test that lacks something, except under CI, where everything must run.
func Need(tb testing.TB, what string, missing error) {
	tb.Helper()
	if missing == nil {
		return
	}
	if os.Getenv("CI") == "true" {
		tb.Fatalf("this test needs %s: %v", what, missing)
	}
	tb.Skipf("this test needs %s: %v", what, missing)
}
