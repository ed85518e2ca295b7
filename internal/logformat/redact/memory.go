package redact

import (
	"strings"
	"sync"
)

const (
	// generationSize is how many of the latest secrets a memory is sure to hold. It holds at most twice as many.
	generationSize = 2000
	// longestRemembered is how much of one secret it keeps.
	longestRemembered = 4 << 10
)

// Memory carries secrets from one masker to the next, in a process that runs for long.
// It is safe for concurrent use. A nil one remembers nothing.
type Memory struct {
	mu           sync.Mutex
	newer, older knownSecrets
}

func (m *Memory) add(value string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.newer.values) >= generationSize {
		m.older, m.newer = m.newer, knownSecrets{}
	}
	m.newer.add(strings.Clone(value[:min(len(value), longestRemembered)]))
}

func (m *Memory) find(text string) []finding {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return append(m.newer.find(text), m.older.find(text)...)
}
