package presence

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
)

func TestAPersonIsThereWhileAnyBoardHasTheFocus(t *testing.T) {
	state := t.TempDir()
	one, other := Start(state), Start(state)
	defer one.Close()
	testkit.Equal(t, Anyone(state), false)
	one.Focus(true)
	testkit.Eventually(t, "the person is seen", func() bool { return Anyone(state) })
	one.Focus(false)
	testkit.Eventually(t, "the person has left", func() bool { return !Anyone(state) })
	other.Key()
	testkit.Eventually(t, "the person is seen at the other board", func() bool { return Anyone(state) })
	other.Close()
	testkit.Equal(t, Anyone(state), false)
}

func TestAKeyCountsForTenSecondsOrUntilTheFocusIsLost(t *testing.T) {
	var b Beacon
	b.Key()
	testkit.Equal(t, b.present(b.lastKey.Add(9*time.Second)), true)
	testkit.Equal(t, b.present(b.lastKey.Add(10*time.Second)), false)
	b.Focus(false)
	testkit.Equal(t, b.present(time.Now()), false)
	b.Key()
	testkit.Equal(t, b.present(time.Now()), true)
}

func TestTheSignOfAKilledBoardGoesStaleAndIsSwept(t *testing.T) {
	state := t.TempDir()
	sign := filepath.Join(folder(state), "killed")
	touch(sign)
	for _, age := range []time.Duration{-time.Hour, time.Second, time.Hour} {
		testkit.Must(t, os.Chtimes(sign, time.Time{}, time.Now().Add(-age)))
		testkit.Equal(t, Anyone(state), false)
	}
	Start(state).Close()
	_, err := os.Stat(sign)
	testkit.Equal(t, os.IsNotExist(err), true)
}
