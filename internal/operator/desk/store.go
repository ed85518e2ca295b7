package desk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"blaiseboard/internal/sys/atomicfile"
	"blaiseboard/internal/sys/textfile"
)

const (
	// lockTimeout is how long to wait for another process to finish its write.
	lockTimeout = 3 * time.Second
	lockRetry   = 2 * time.Millisecond
	// lastSyncTimeout is longer, since a busy disk can hold a writer up, and no later sync would save the edits.
	lastSyncTimeout = 30 * time.Second
)

// edit is one change to the marks. It may be applied more than once, and to marks that others have changed.
type edit func(*marks)

// store keeps the marks in a file that several processes share. Each writes under a lock, and
// applies its own edits to what the file holds by then, so none overwrites another's.
type store struct {
	// path is "" where nothing is kept.
	path     string
	complain func(what string, err error)

	// syncing orders this process's reads and writes of the file, and guards stamp.
	syncing sync.Mutex
	stamp   fileStamp

	mu sync.Mutex
	// marks is the file as it was last read, with the unsaved edits applied.
	marks   marks
	unsaved []edit
}

// fileStamp tells whether a file has changed. The zero value stands for no file.
type fileStamp struct{ info fs.FileInfo }

func stampOf(path string) fileStamp {
	info, _ := os.Stat(path) // Reading the file reports what is wrong with it.
	return fileStamp{info}
}

func (s fileStamp) same(other fileStamp) bool {
	if s.info == nil || other.info == nil {
		return s.info == other.info
	}
	return os.SameFile(s.info, other.info) && s.info.ModTime().Equal(other.info.ModTime()) && s.info.Size() == other.info.Size()
}

// read looks at the marks. It does no I/O.
func read[T any](s *store, look func(*marks) T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return look(&s.marks)
}

// change takes effect here at once, and for the others at the next sync. It does no I/O.
func (s *store) change(e edit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e(&s.marks)
	if s.path != "" {
		s.unsaved = append(s.unsaved, e)
	}
}

// open reads the file for the first time. A corrupt one is left for the first sync to set aside.
func (s *store) open() error {
	stored, err := s.load()
	switch {
	case errors.As(err, &corruptError{}):
		s.stamp = fileStamp{}
		return nil
	case err == nil:
		s.adopt(stored, 0)
	}
	return err
}

// sync saves the edits, and takes in those of other processes.
func (s *store) sync() error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	unsaved := read(s, func(*marks) bool { return len(s.unsaved) > 0 })
	switch {
	case unsaved:
		return s.locked(func() error { return s.rewrite(func(*marks) {}) })
	case s.path == "" || s.stamp.same(stampOf(s.path)):
		return nil
	}
	stored, err := s.load()
	if errors.As(err, &corruptError{}) {
		return s.locked(func() error { return s.rewrite(func(*marks) {}) })
	}
	if err == nil {
		s.adopt(stored, 0)
	}
	return err
}

// lastSync is the sync before the process ends.
func (s *store) lastSync() error {
	began := time.Now()
	for {
		err := s.sync()
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(began) >= lastSyncTimeout {
			return err
		}
	}
}

// claim marks the calls that are free to be answered, and returns them. No other process then gets them.
// Where the file cannot be written, this process goes by what it knows, as silence would be worse than a repeat.
func (s *store) claim(keys []string, free func(at time.Time) bool) (won []string) {
	if len(keys) == 0 {
		return nil
	}
	now := time.Now()
	mark := func(m *marks) {
		for _, key := range won {
			m.Answered[key] = now
		}
	}
	pick := func(m *marks) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !free(m.Answered[key]) })
	}
	s.syncing.Lock()
	defer s.syncing.Unlock()
	if s.path != "" {
		err := s.locked(func() error {
			return s.rewrite(func(m *marks) {
				won = pick(m)
				mark(m)
			})
		})
		if err == nil {
			return won
		}
	}
	won = read(s, pick)
	s.change(mark) // The next sync tries again, and reports the failure.
	return won
}

// locked runs f while no other process writes the marks or the drafted rules.
func (s *store) locked(f func() error) error {
	if s.path == "" {
		return f()
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(s.path + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	return f()
}

// rewrite applies the unsaved edits, and then one more, to the file. The caller holds the lock.
func (s *store) rewrite(last edit) error {
	stored, err := s.load()
	if errors.As(err, &corruptError{}) {
		stored, err = s.setAside(err)
	}
	if err != nil {
		return err
	}
	edits := read(s, func(*marks) []edit { return s.unsaved })
	for _, e := range edits {
		e(&stored)
	}
	last(&stored)
	stored.forget(time.Now())
	stored.Version = marksVersion
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(s.path, data); err != nil {
		return err
	}
	s.stamp = stampOf(s.path)
	s.adopt(stored, len(edits))
	return nil
}

// adopt switches to marks from the file. They already include the oldest unsaved edits, so only the rest are applied
// again.
func (s *store) adopt(stored marks, saved int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.marks, s.unsaved = stored, s.unsaved[saved:]
	for _, e := range s.unsaved {
		e(&s.marks)
	}
}

// corruptError is a file that holds no marks of any version.
type corruptError struct{ error }

// load reads the file. Where there is none, it gives what this process knows.
func (s *store) load() (marks, error) {
	s.stamp = stampOf(s.path)
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return read(s, (*marks).clone), nil
	}
	if err != nil {
		return marks{}, err
	}
	m := newMarks()
	if data, err = textfile.Decode(data); err == nil {
		err = json.Unmarshal(data, &m)
	}
	switch {
	case m.Version > marksVersion:
		return m, fmt.Errorf("%s has version %d: upgrade blaiseboard", s.path, m.Version)
	case err != nil:
		return m, corruptError{err}
	}
	return m.clone(), nil
}

// setAside moves a corrupt file out of the way, and gives what this process knows in its place.
func (s *store) setAside(cause error) (marks, error) {
	aside := s.path + ".corrupt-" + time.Now().UTC().Format("20060102T150405.000")
	if err := os.Rename(s.path, aside); err != nil {
		return marks{}, err
	}
	s.complain(filepath.Base(s.path)+" was corrupt and has been rebuilt", fmt.Errorf("the old one is %s (%w)", aside, cause))
	return read(s, (*marks).clone), nil
}
