//go:build unix

package atomicfile_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"blaiseboard/internal/sys/atomicfile"
	"blaiseboard/internal/testkit/wiretest"
)

func TestWriteReplacesPrivatelyThroughALink(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "new", "file"), filepath.Join(t.TempDir(), "link")
	wiretest.Must(t, atomicfile.Write(path, []byte("old")))
	reader, err := os.Open(path)
	wiretest.Must(t, err)
	defer reader.Close()
	wiretest.Must(t, os.Symlink(path, link))
	wiretest.Must(t, atomicfile.Write(link, []byte("new")))

	before, _ := io.ReadAll(reader)
	info, _ := os.Stat(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(before) != "old" || wiretest.Read(t, path) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 1 {
		t.Errorf("an open reader saw %q; now %q, mode %v, among %v", before, wiretest.Read(t, path), info.Mode(), entries)
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	wiretest.Must(t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	wiretest.Must(t, err)
	defer pipe.Close()
	wiretest.Must(t, atomicfile.Write(path, []byte("through")))
	if got, _ := io.ReadAll(pipe); string(got) != "through" {
		t.Errorf("the pipe got %q", got)
	}
	if atomicfile.Write(t.TempDir(), nil) == nil || atomicfile.Write("", nil) == nil {
		t.Error("a directory or no path at all was accepted")
	}
}
