package live

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"blaiseboard/feed/internal/watched"
	"blaiseboard/model"
)

// Stopped describes a runner that is known not to run.
type Stopped struct {
	// Why is what to tell the operator.
	Why string
	// At is when it stopped, and Rows what it then had, as far as those are known. The archive may have more rows.
	At   time.Time
	Rows []model.Summary
}

// showStopped puts a stopped runner's last rows on the board. They stay stale, as nothing is ever asked of it.
func (src *source) showStopped() {
	src.restore(true)
	for _, row := range src.Stopped.Rows {
		src.restoreOne(&watched.Cached{Summary: row}, src.Stopped.At)
	}
	src.listFails(src.Stopped.Why)
	src.mu.Lock()
	defer src.mu.Unlock()
	if !src.Stopped.At.IsZero() {
		src.trouble.failingSince = src.Stopped.At
	}
	src.trouble.ofList = model.Blindness{Cause: src.Stopped.Why, Since: src.trouble.failingSince}
}

// refusal says why nothing can be sent to the source, or is nil.
func (src *source) refusal() error {
	if src.Stopped == nil {
		return nil
	}
	return errors.New(src.Stopped.Why)
}

// sources may grow, so each caller gets the list as it is now.
func (b *Board) sources() []*source { return *b.sourceList.Load() }

// Add has a board that was started watch one more source. It takes the place of a stopped one with the same name.
func (b *Board) Add(cfg Source) error {
	src, err := b.add(cfg)
	if err == nil {
		src.start()
	}
	return err
}

func (b *Board) add(cfg Source) (*source, error) {
	b.adding.Lock()
	defer b.adding.Unlock()
	src, err := newSource(b, cfg)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.Name, err)
	}
	sources := slices.Clone(b.sources())
	switch at := slices.IndexFunc(sources, func(other *source) bool { return other.Name == cfg.Name }); {
	case at < 0 || cfg.Name == "":
		sources = append(sources, src)
	case sources[at].Stopped == nil:
		return nil, fmt.Errorf("two sources are named %q", cfg.Name)
	default:
		for _, s := range sources[at].all() {
			sources[at].drop(s)
		}
		sources[at] = src
	}
	b.sourceList.Store(&sources)
	return src, nil
}
