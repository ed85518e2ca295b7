// Package lossy writes to a terminal or a pipe without ever waiting for it.
package lossy

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Writer passes writes on in order. While its reader is stuck it keeps them up to a limit, and
// then drops whole writes, and says how many once the reader is back.
type Writer struct {
	to    io.Writer
	limit int

	mu      sync.Mutex
	pending []byte
	dropped int
	// drained is nil while nothing is on its way, and is closed when that is so again.
	drained chan struct{}
}

// NewWriter returns a Writer that keeps up to limit bytes.
func NewWriter(to io.Writer, limit int) *Writer { return &Writer{to: to, limit: limit} }

// Write never blocks, and never fails.
func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.dropped > 0 || len(w.pending)+len(p) > w.limit {
		w.dropped++
	} else {
		w.pending = append(w.pending, p...)
	}
	if w.drained == nil {
		w.drained = make(chan struct{})
		go w.drain()
	}
	return len(p), nil
}

func (w *Writer) drain() {
	for next := w.take(); next != nil; next = w.take() {
		_, _ = w.to.Write(next) // A closed terminal has nobody to tell.
	}
}

func (w *Writer) take() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := w.pending
	if w.dropped > 0 {
		next = fmt.Appendf(next, "[%d lines were dropped while nothing read this log]\n", w.dropped)
	}
	w.pending, w.dropped = nil, 0
	if next == nil {
		close(w.drained)
		w.drained = nil
	}
	return next
}

// Flush waits until everything is written, or for so long.
func (w *Writer) Flush(patience time.Duration) {
	w.mu.Lock()
	drained := w.drained
	w.mu.Unlock()
	if drained == nil {
		return
	}
	select {
	case <-drained:
	case <-time.After(patience):
	}
}
