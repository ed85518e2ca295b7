package config

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/testkit"
)

// frozenNote is version 1, of a file that held "env: []". Never edit it.
const frozenNote = `{"version":1,"sha256":"dea6c24357ecf0322fe2d5001a50b1a29ed4ac02dc1bb6fe1bfc6fd66d120a34","identity":"7@1798891200000000000","stopped":true}`

func guarded(t *testing.T) (guard Guard, replace func(text string) File) {
	path := testkit.Write(t, "blaise.yml", "env: []")
	guard, err := NewGuard(path, t.TempDir())
	testkit.Must(t, err)
	return guard, func(text string) File {
		testkit.Must(t, disk.Replace(path, []byte(text)))
		file, err := Load(path)
		testkit.Must(t, err)
		return file
	}
}

func TestAConfirmationCoversOnlyWhatWasRead(t *testing.T) {
	guard, replace := guarded(t)
	testkit.Must(t, guard.Open("sesn_a"))
	read := replace("env: [A]")
	testkit.Must(t, guard.Confirm(read, runs))
	testkit.Must(t, guard.Check(read))
	// The container still runs, without its mount.
	later := replace("env: [B]")
	for _, step := range []func(string) error{guard.Close, guard.Open, guard.Close} {
		testkit.Must(t, step("sesn_a"))
		testkit.Contains(t, fmt.Sprint(guard.Check(later)), "the container of sesn_a")
	}
	testkit.Must(t, guard.Confirm(later, runs))
	testkit.Must(t, guard.Check(replace("env: [C]")))
}

func TestStoredNotesOpen(t *testing.T) {
	guard, replace := guarded(t)
	store := func(note string) {
		testkit.Must(t, disk.Replace(filepath.Join(guard.notes, "sesn_a"), []byte(note)))
	}
	store(frozenNote)
	testkit.Must(t, guard.Check(replace("env: []")))
	changed := replace("env: [A]")
	for note, want := range map[string]string{frozenNote: "--confirm", "torn": "--confirm", `{"version":2}`: "a later release"} {
		store(note)
		testkit.Contains(t, fmt.Sprint(guard.Check(changed)), want)
	}
	store(frozenNote)
	testkit.Must(t, guard.Confirm(changed, runs))
	left, _ := os.ReadDir(guard.notes)
	testkit.Equal(t, len(left), 0)
}

func runs(string) bool { return true }

func TestAContainerThatIsGoneAsksForOneConfirmationOnly(t *testing.T) {
	guard, replace := guarded(t)
	testkit.Must(t, guard.Open("sesn_a"))
	changed := replace("env: [A]")
	testkit.Contains(t, fmt.Sprint(guard.Check(changed)), "--confirm")
	testkit.Must(t, guard.Confirm(changed, func(string) bool { return false }))
	testkit.Must(t, guard.Check(replace("env: [B]")))
}
