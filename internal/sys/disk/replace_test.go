//go:build unix

package disk_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"blaiseboard/internal/sys/disk"
	"blaiseboard/internal/testkit"
)

func TestWriteReplacesPrivatelyThroughALink(t *testing.T) {
	path, link := filepath.Join(t.TempDir(), "new", "file"), filepath.Join(t.TempDir(), "link")
	testkit.Must(t, disk.Replace(path, []byte("old")))
	reader, err := os.Open(path)
	testkit.Must(t, err)
	defer reader.Close()
	testkit.Must(t, os.Symlink(path, link))
	testkit.Must(t, disk.Replace(link, []byte("new")))

	before, _ := io.ReadAll(reader)
	info, _ := os.Stat(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(before) != "old" || testkit.Read(t, path) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 1 {
		t.Errorf("an open reader saw %q; now %q, mode %v, among %v", before, testkit.Read(t, path), info.Mode(), entries)
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	testkit.Must(t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	testkit.Must(t, err)
	defer pipe.Close()
	testkit.Must(t, disk.Replace(path, []byte("through")))
	if got, _ := io.ReadAll(pipe); string(got) != "through" {
		t.Errorf("the pipe got %q", got)
	}
	if disk.Replace(t.TempDir(), nil) == nil || disk.Replace("", nil) == nil {
		t.Error("a directory or no path at all was accepted")
	}
}
