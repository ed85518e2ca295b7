package runnertest

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless two values are the same.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("wrong value (-want +got):\n%s", diff)
	}
}

// Contains fails the test unless a text holds each of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// Eventually waits until a condition is met.
func Eventually(t testing.TB, what string, met func() bool) {
	t.Helper()
	if !poll(met) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

func poll(met func() bool) bool {
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !met(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
