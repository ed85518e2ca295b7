package feed

import (
	"sync"

	"blaiseboard/model"
)

// View is one reader's place in a board's changes.
type View struct {
	*Board
	wake chan struct{}

	mu    sync.Mutex
	dirty map[*session]struct{}
}

// View returns a new reader, whose first update holds every row.
func (b *Board) View() *View {
	v := &View{Board: b, wake: make(chan struct{}, 1), dirty: map[*session]struct{}{}}
	b.mu.Lock()
	b.views = append(b.views, v)
	b.mu.Unlock()
	for _, src := range b.sources {
		for _, s := range src.all() {
			v.mark(s)
		}
	}
	signal(v.wake)
	return v
}

// Changed is signalled when [View.Update] has something new.
func (v *View) Changed() <-chan struct{} { return v.wake }

// Update returns what changed since the last call.
func (v *View) Update() model.Update {
	v.mu.Lock()
	dirty := v.dirty
	v.dirty = map[*session]struct{}{}
	v.mu.Unlock()

	var update model.Update
	for s := range dirty {
		s.mu.Lock()
		if s.dropped {
			update.Removed = append(update.Removed, s.key())
		} else {
			update.Rows = append(update.Rows, s.row())
		}
		s.mu.Unlock()
	}
	for _, src := range v.sources {
		update.Sources = append(update.Sources, src.health())
	}
	v.Board.mu.RLock()
	update.Problem = v.problem
	v.Board.mu.RUnlock()
	return update
}

func (v *View) mark(s *session) {
	v.mu.Lock()
	_, already := v.dirty[s]
	if s != nil {
		v.dirty[s] = struct{}{}
	}
	v.mu.Unlock()
	if !already {
		signal(v.wake)
	}
}

// changed wakes every view, for a session or, with nil, for the sources' health.
func (b *Board) changed(s *session) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, v := range b.views {
		v.mark(s)
	}
}

func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
