//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/internal/local/presence"
	"blaiseboard/internal/testkit"
)

func TestAPersonIsAtTheBoardWhileItHasTheFocusOrAfterAKey(t *testing.T) {
	const gained, lost = "\x1b[I", "\x1b[O"
	o := newOperator(t)
	testkit.Must(t, os.Mkdir(filepath.Join(o.Home, ".claude"), 0o700))
	isThere := func() bool { return presence.Anyone(filepath.Join(o.Home, ".local", "state", "blaiseboard", "local")) }
	term := o.board()
	term.See("No sessions yet")
	term.Wrote("\x1b[?1004h")
	testkit.Equal(t, isThere(), false)
	for _, sign := range []string{"j", gained} {
		term.Press(sign)
		testkit.Eventually(t, "the person is seen", isThere)
		term.Press(lost)
		testkit.Eventually(t, "the person has left", func() bool { return !isThere() })
	}
	quit(t, term)
	term.Wrote("\x1b[?1004l")
}
