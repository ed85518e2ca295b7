// Package eventlog keeps a session's events in the server's order, beside the
// reducer that they feed. Bodies and the index both leave the heap as they grow.
package eventlog

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"sync"
)

const (
	// spillAt is how much a store holds in memory before it writes to its file.
	spillAt    = 2 << 20
	blockBytes = 32 << 10
)

// Store holds bytes for the life of the process, in a private temporary file.
// The zero value is ready, and safe for concurrent use.
type Store struct {
	mu      sync.Mutex
	file    *os.File
	written int64
	pending []byte
	// retryAt puts off the next write after one has failed.
	retryAt int
	err     error
	block   []byte
	blockAt int64
}

func (s *Store) put(data []byte) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := s.written + int64(len(s.pending))
	if len(s.pending)+len(data) < spillAt+s.retryAt || !s.spill(data) {
		s.pending = append(s.pending, data...)
	}
	return at
}

// spill writes what is pending, then data. What it cannot write stays in memory, so a full disk loses nothing.
func (s *Store) spill(data []byte) bool {
	if s.file == nil {
		if s.file, s.err = os.CreateTemp(TempDir(), "blaiseboard-events-"); s.err == nil {
			_ = os.Remove(s.file.Name()) // Where an open file cannot be removed, Close does it.
		}
	}
	if s.file != nil {
		if _, s.err = s.file.WriteAt(s.pending, s.written); s.err == nil {
			_, s.err = s.file.WriteAt(data, s.written+int64(len(s.pending)))
		}
	}
	if s.err != nil {
		s.retryAt = len(s.pending) + len(data)
		return false
	}
	s.written += int64(len(s.pending) + len(data))
	s.pending, s.retryAt = s.pending[:0], 0
	if cap(s.pending) > 2*spillAt {
		s.pending = nil
	}
	return true
}

// TempDir is where a store's file goes. It prefers /var/tmp, since /tmp is often held in memory.
func TempDir() string {
	const onDisk = "/var/tmp"
	if os.Getenv("TMPDIR") != "" || runtime.GOOS == "windows" {
		return os.TempDir()
	}
	probe, err := os.MkdirTemp(onDisk, "blaiseboard-")
	if err != nil {
		return os.TempDir()
	}
	_ = os.Remove(probe)
	return onDisk
}

func (s *Store) get(at int64, size int) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at >= s.written {
		return bytes.Clone(s.pending[at-s.written:][:size]), nil
	}
	if size > blockBytes/2 {
		data := make([]byte, size)
		_, err := s.file.ReadAt(data, at)
		return data, err
	}
	if at < s.blockAt || at+int64(size) > s.blockAt+int64(len(s.block)) {
		// A log is read both ways, so the block reaches back as well.
		s.blockAt = max(0, at-blockBytes/4)
		if s.block == nil {
			s.block = make([]byte, blockBytes)
		}
		s.block = s.block[:min(blockBytes, s.written-s.blockAt)]
		if _, err := s.file.ReadAt(s.block, s.blockAt); err != nil {
			s.block = s.block[:0]
			return make([]byte, size), err
		}
	}
	return bytes.Clone(s.block[at-s.blockAt:][:size]), nil
}

// Err says why events are staying in memory, if they are.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return fmt.Errorf("events are kept in memory, as the temporary file cannot be written: %w", s.err)
	}
	return nil
}

// Close frees the file.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
