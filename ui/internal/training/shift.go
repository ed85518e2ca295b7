package training

import (
	"context"
	"sync"
	"time"

	"blaiseboard/internal/drill"
	"blaiseboard/model"
)

// Shift makes a drill's floor look like a live source.
type Shift struct {
	now     func() time.Time
	changed chan struct{}

	mu    sync.Mutex
	floor *drill.Floor
}

// NewShift returns a source for a floor, which may be nil.
func NewShift(floor *drill.Floor, now func() time.Time) *Shift {
	if floor == nil {
		floor = &drill.Floor{}
	}
	return &Shift{now: now, changed: make(chan struct{}, 1), floor: floor}
}

func (s *Shift) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Shift) advance() { s.change(func() { s.floor.Advance(s.now()) }) }

func (s *Shift) progress() (decided, total int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.floor.Progress()
}

func (s *Shift) last() drill.Judged {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.floor.Last()
}

// Changed is signalled when Update has something new.
func (s *Shift) Changed() <-chan struct{} { return s.changed }

// Update returns every row.
func (s *Shift) Update() model.Update {
	s.mu.Lock()
	defer s.mu.Unlock()
	return model.Update{Rows: s.floor.Rows()}
}

// Log returns a session's events.
func (s *Shift) Log(key model.SessionKey) model.Log {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.floor.Log(key)
}

// Focus starts the clock on a session's call.
func (s *Shift) Focus(key model.SessionKey) { s.change(func() { s.floor.Look(key, s.now()) }) }

// Do takes a verdict.
func (s *Shift) Do(_ context.Context, cmd model.Command) (receipt model.Receipt, err error) {
	s.change(func() { receipt, err = s.floor.Answer(cmd, s.now()) })
	return receipt, err
}
