package runner

import (
	"math"
	"slices"
	"sync"

	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

// mailboxLimit bounds the signals kept for a reader that has fallen behind. Past it
// the reader misses previews. It never misses an event, since those are in the store.
const mailboxLimit = 1024

// hub passes the store's signals to the readers of each session, and never waits for one.
type hub struct {
	mu    sync.Mutex
	boxes map[string][]*mailbox
}

type mailbox struct {
	session  string
	previews bool
	ready    chan struct{}

	mu      sync.Mutex
	signals []store.Signal
	// inMessage is set while the reader has every piece of the message being written.
	inMessage bool
}

func (h *hub) join(session string, previews bool) *mailbox {
	box := &mailbox{session: session, previews: previews, ready: make(chan struct{}, 1)}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.boxes == nil {
		h.boxes = map[string][]*mailbox{}
	}
	h.boxes[session] = append(h.boxes[session], box)
	return box
}

func (h *hub) leave(box *mailbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.boxes[box.session] = slices.DeleteFunc(h.boxes[box.session], func(b *mailbox) bool { return b == box })
	if len(h.boxes[box.session]) == 0 {
		delete(h.boxes, box.session)
	}
}

func (h *hub) deliver(signal store.Signal) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, box := range h.boxes[signal.Session] {
		box.put(signal)
	}
	// Signals were missed, so every reader must read up to the newest event.
	if signal.Session == "" {
		for _, boxes := range h.boxes {
			for _, box := range boxes {
				box.put(store.Signal{Seq: math.MaxInt64 - 1})
			}
		}
	}
}

func (b *mailbox) put(signal store.Signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	last := len(b.signals) - 1
	switch {
	case signal.Preview != nil:
		b.inMessage = b.previews && last < mailboxLimit && (b.inMessage || signal.Preview.Type == model.PreviewStart)
		if !b.inMessage {
			return
		}
		b.signals = append(b.signals, signal)
	case last >= 0 && b.signals[last].Preview == nil:
		b.signals[last].Seq = max(b.signals[last].Seq, signal.Seq)
		b.signals[last].Deleted = b.signals[last].Deleted || signal.Deleted
	default:
		b.signals = append(b.signals, signal)
	}
	b.inMessage = b.inMessage && signal.Session != ""
	wake(b.ready)
}

func (b *mailbox) drain() []store.Signal {
	b.mu.Lock()
	defer b.mu.Unlock()
	signals := b.signals
	b.signals = nil
	return signals
}
