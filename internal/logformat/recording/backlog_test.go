//go:build linux

package recording

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"blaiseboard/internal/testkit"
)

// stalled records to a pipe that nobody reads yet, which is as slow as a disk gets.
func stalled(t *testing.T, mebibytes int) (*Writer, string) {
	path := filepath.Join(t.TempDir(), "pipe")
	testkit.Must(t, syscall.Mkfifo(path, 0o600))
	w, err := Append(path)
	testkit.Must(t, err)
	large := []byte(`"` + strings.Repeat("x", 1<<20) + `"`)
	for range mebibytes {
		w.Write(Line{Kind: Event, Event: large}, "")
	}
	return w, path
}

func TestBacklogIsBoundedAndItsLossIsRecorded(t *testing.T) {
	t.Parallel()
	w, path := stalled(t, backlogLimit>>20+5)
	if err := w.Err(); err == nil || !strings.Contains(err.Error(), "losing lines") {
		t.Errorf("got %v", err)
	}
	pipe, err := os.Open(path)
	testkit.Must(t, err)
	defer pipe.Close()
	_, err = io.CopyN(io.Discard, pipe, backlogLimit-1<<20)
	testkit.Must(t, err)
	closed := make(chan error)
	go func() { closed <- w.Close() }()
	rest, _ := io.ReadAll(pipe)
	testkit.Must(t, <-closed)
	if last := rest[bytes.LastIndexByte(rest, '{'):]; len(rest) > 3<<20 || !bytes.HasPrefix(last, []byte(`{"kind":"lost"`)) {
		t.Errorf("%d more bytes, which end in %.60s", len(rest), last)
	}
}

func TestCloseGivesUpOnAPipeThatNobodyReads(t *testing.T) {
	t.Parallel()
	w, _ := stalled(t, 2)
	if err := w.Close(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
