package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/testkit"
)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(t.Context(), dir)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func create(t *testing.T, s *Store, id string, repeats int) error {
	events := []store.Event{{Seq: 1, Body: bytes.Repeat([]byte("text of "+id), repeats)}}
	return s.Create(t.Context(), &store.Change{Session: store.Session{ID: id, Title: "text of " + id}, Events: events})
}

func erase(c *store.Change) error {
	c.Delete = true
	return nil
}

func onDisk(dir string) (all []byte) {
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		all = append(all, data...)
	}
	return all
}

func TestADeleteErasesTheTextAndGivesTheSpaceBack(t *testing.T) {
	for _, origin := range []string{"new", "could not shrink"} {
		dir := t.TempDir()
		if origin != "new" {
			db, err := sql.Open("sqlite", filepath.Join(dir, FileName))
			testkit.Must(t, err)
			testkit.Must(t, errors.Join(migrate(t.Context(), db), db.Close()))
		}
		s := open(t, dir)
		testkit.Must(t, errors.Join(create(t, s, "doomed", 200_000), create(t, s, "kept", 1)))
		_, err := s.Update(t.Context(), "doomed", nil, erase)
		testkit.Must(t, err)
		left := onDisk(dir)
		if bytes.Contains(left, []byte("text of doomed")) || !bytes.Contains(left, []byte("text of kept")) || len(left) > 200_000 {
			t.Errorf("a store that %s: %d bytes are left, with %d of the deleted texts", origin, len(left), bytes.Count(left, []byte("text of doomed")))
		}
	}
}

func TestARemovedStoreAcceptsNothingButLetsItsHoldersFinish(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	s := open(t, dir)
	testkit.Must(t, create(t, s, "a", 1))
	lease, err := s.Acquire(t.Context(), "a")
	testkit.Must(t, err)
	testkit.Must(t, os.RemoveAll(dir))
	open(t, dir)

	unchanged := func(*store.Change) error { return nil }
	_, err = s.Update(t.Context(), "a", nil, unchanged)
	for _, err := range []error{err, create(t, s, "b", 1), s.Ping(t.Context())} {
		testkit.Equal(t, errors.Is(err, store.ErrGone), true)
	}
	_, err = s.Update(t.Context(), "a", lease, unchanged)
	testkit.Must(t, err)
}

func TestOnANetworkThereIsNoWriteAheadLog(t *testing.T) {
	dir := t.TempDir()
	local := open(t, dir)
	testkit.Must(t, errors.Join(create(t, local, "earlier", 1), local.Close()))
	before := networkName
	networkName = func(string) string { return "NFS" }
	t.Cleanup(func() { networkName = before })

	s := open(t, dir)
	var users errgroup.Group
	for i := range 20 {
		users.Go(func() error {
			created := create(t, s, fmt.Sprint("s", i), 1000)
			_, read := s.Get(t.Context(), "earlier")
			_, erased := s.Update(t.Context(), fmt.Sprint("s", i), nil, erase)
			return errors.Join(created, read, erased)
		})
	}
	testkit.Must(t, users.Wait())
	beside, _ := filepath.Glob(filepath.Join(dir, FileName+"-*"))
	testkit.Equal(t, beside, nil)
}
