package archive

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
)

// holdsZebrafish reports whether any file beside the archive has that word.
func (r *rig) holdsZebrafish() bool {
	entries, err := os.ReadDir(filepath.Dir(r.config.Path))
	testkit.Must(r.t, err)
	for _, entry := range entries {
		if data, _ := os.ReadFile(filepath.Join(filepath.Dir(r.config.Path), entry.Name())); bytes.Contains(data, []byte("zebrafish")) {
			return true
		}
	}
	return false
}

func TestAnEraseIsTriedAgainUntilAReaderLetsGo(t *testing.T) {
	for name, finish := range map[string]func(r *rig) error{
		"a delete that waits": func(r *rig) error { return r.EraseEverywhere(t.Context(), "zebrafish", time.Minute) },
		"the next prune":      func(r *rig) error { return r.Prune(t.Context()) },
	} {
		r := newRig(t, Config{})
		r.save("zebrafish", wiretest.Log("says hello"))
		db, _, err := newRig(t, r.config).current(t.Context())
		testkit.Must(t, err)
		reading, err := db.reader.QueryContext(t.Context(), `SELECT id FROM blocks`)
		testkit.Must(t, err)
		testkit.Equal(t, reading.Next(), true)

		if err := r.EraseEverywhere(t.Context(), "zebrafish", 0); !errors.Is(err, ErrStillRead) || !r.holdsZebrafish() {
			t.Fatalf("with a reader in the way, an erase gave %v", err)
		}
		testkit.Must(t, errors.Join(reading.Err(), reading.Close()))
		testkit.Must(t, finish(r))
		if r.holdsZebrafish() {
			t.Errorf("%s left the text", name)
		}
	}
}

func TestAnEraseRemovesWhatWasSetAside(t *testing.T) {
	for _, suffix := range []string{"", setAsideSuffix} {
		r := newRig(t, Config{})
		testkit.Must(t, os.MkdirAll(filepath.Dir(r.config.Path), 0o700))
		testkit.Must(t, os.WriteFile(r.config.Path+suffix, bytes.Repeat([]byte("zebrafish "), 1000), 0o600))
		testkit.Must(t, r.EraseEverywhere(t.Context(), "s", 0))
		testkit.Equal(t, r.holdsZebrafish(), false)
	}
}

func TestOnANetworksFileSystemThereIsNoWriteAheadLog(t *testing.T) {
	r := newRig(t, Config{})
	r.save("before", wiretest.Log("says hello"))
	r.Close()
	local := networkName
	networkName = func(string) string { return "NFS" }
	defer func() { networkName = local }()

	r.save("zebrafish", wiretest.Log("says hello"))
	testkit.Equal(t, len(newRig(t, r.config).find("hello")), 2)
	if _, err := os.Stat(r.config.Path + "-shm"); err == nil {
		t.Error("it uses shared memory")
	}
	testkit.Must(t, r.Erase(t.Context(), key("zebrafish")))
	testkit.Equal(t, r.holdsZebrafish(), false)
}
