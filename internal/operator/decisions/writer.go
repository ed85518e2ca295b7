package decisions

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Writer appends to the decision log, and holds on to what it could not write. It is safe for concurrent use.
type Writer struct {
	Path string

	mu        sync.Mutex
	unwritten []Decision
}

// Write appends a decision, after any that could not be written before.
func (w *Writer) Write(d Decision) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unwritten = append(w.unwritten, d)
	return w.catchUp()
}

// Check says why a decision could not be written now.
func (w *Writer) Check() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.catchUp(); err != nil {
		return err
	}
	file, err := openToAppend(w.Path)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), checkRoom(filepath.Dir(w.Path)))
}

func (w *Writer) catchUp() error {
	for len(w.unwritten) > 0 {
		if err := Append(w.Path, w.unwritten[0]); err != nil {
			return err
		}
		w.unwritten = w.unwritten[1:]
	}
	return nil
}

// checkRoom writes a temporary file, since a log on a full disk still opens.
func checkRoom(dir string) error {
	const blockBytes = 4096
	probe, err := os.CreateTemp(dir, ".room-*")
	if errors.Is(err, fs.ErrPermission) {
		return nil // The log itself may be writable all the same.
	}
	if err != nil {
		return err
	}
	_, err = probe.Write(make([]byte, blockBytes))
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}
