package plug

import (
	"strings"
	"sync"
)

// Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	mu    sync.Mutex
	limit int
	data  []byte
	cut   bool
}

// NewTail returns a Tail that keeps up to limit bytes.
func NewTail(limit int) *Tail { return &Tail{limit: limit} }

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if over := len(t.data) - t.limit; over > 0 {
		t.data, t.cut = t.data[over:], true
	}
	return len(p), nil
}

// String returns what was kept, after a mark if the start is missing.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.ToValidUTF8(string(t.data), "\uFFFD")
	if !t.cut {
		return text
	}
	// A line that lost its start could be the rest of a secret, which could no longer be recognised.
	if _, whole, ok := strings.Cut(text, "\n"); ok && whole != "" {
		text = whole
	}
	return "[earlier output left out]\n" + text
}

// Cut reports whether anything was left out.
func (t *Tail) Cut() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cut
}
