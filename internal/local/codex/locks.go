package codex

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// unknownHolder stands for a process that the system does not name.
const unknownHolder = 0

// lockReader tells which process holds each session. It never takes a lock, since Codex would then fail to.
type lockReader struct {
	home string

	mu sync.Mutex
	// sessions and programs are the holders at the last look, by their files.
	sessions, programs map[string]int
}

// holders returns the process of each session and sub-agent that is held, by its id.
func (r *lockReader) holders() (map[string]int, error) {
	dir := filepath.Join(r.home, "thread-writer-locks")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".lock") && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(dir, name))
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessions, err = holdersOf(files, r.sessions); err != nil {
		return nil, err
	}
	holders := map[string]int{}
	for file, pid := range r.sessions {
		holders[strings.TrimSuffix(filepath.Base(file), ".lock")] = pid
	}
	return holders, nil
}

// terminal is a Codex that runs in a terminal.
type terminal struct {
	pid       int
	directory string
	arguments []string
}

// terminals lists those of this home. Each Codex locks a folder of helpers there, so no other process is looked at.
func (r *lockReader) terminals() (found []terminal) {
	names, _ := fs.Glob(os.DirFS(r.home), "tmp/arg0*/*/.lock") // The pattern is well formed.
	for i, name := range names {
		names[i] = filepath.Join(r.home, name)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.programs, _ = holdersOf(names, r.programs) // Without them, no session has a terminal to jump to.
	for _, pid := range r.programs {
		if t, isTerminal := terminalOf(pid); isTerminal {
			found = append(found, t)
		}
	}
	return found
}
