package runnertest

import (
	"testing"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/testkit"
)

// These are testkit's own helpers, for the tests that import only this package.
var (
	Check      = testkit.Must
	Contains   = testkit.Contains
	Eventually = testkit.Eventually
	Need       = testkit.Need
	Main       = testkit.Main
	Binary     = testkit.Binary
	Interrupt  = wire.Interrupt
)

// Patience is [testkit.Patience].
const Patience = testkit.Patience

// Equal is [testkit.Equal].
func Equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	testkit.Equal(tb, got, want)
}
