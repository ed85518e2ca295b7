package live

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"blaiseboard/internal/history/archive"
	"blaiseboard/model"
)

// Archive says where a board keeps the events that it reads. Several boards may share one.
type Archive struct {
	// Path is a SQLite file, which is made if need be.
	Path string
	// MaxAge counts from a session's last event. Where they are 0, the limits are 30 days and 2 GB.
	MaxAge   time.Duration
	MaxBytes int64
	// Tell, if set, hears that the archive has been made, or was corrupt and has been set aside.
	Tell func(string)
	// OnErase, if set, hears of the sessions that were deleted at their source.
	OnErase func([]model.SessionKey)
}

const (
	// Changes gather for saveEvery beats. After a failure the keeper waits retrySaveAfter beats.
	saveEvery, retrySaveAfter         = 2, 10
	sessionsPerBeat, longestGathering = 250, 20
	pruneEvery                        = 30 * time.Second
	sessionsPerSave                   = 256
	// closingSave is how long a board that is watched spends on the archive as it closes. What is left is read again next time.
	closingSave = 400 * time.Millisecond
)

// keeper copies sessions into the archive, on a goroutine of its own. An event only ever marks its session here.
type keeper struct {
	board   *Board
	archive *archive.Archive
	shelves shelves
	// saving holds a token for the length of a round.
	saving   chan struct{}
	prunedAt time.Time

	mu      sync.Mutex
	unsaved []*session
	deleted []model.SessionKey
	err     error
}

func newKeeper(b *Board) *keeper {
	return &keeper{board: b, archive: archive.New(archive.Config(b.options.Archive)), saving: make(chan struct{}, 1)}
}

// note marks a session that has changed. It does nothing on a nil keeper.
func (k *keeper) note(s *session) {
	if k == nil || s.unsaved.Swap(true) {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unsaved = append(k.unsaved, s)
}

func (k *keeper) erase(keys ...model.SessionKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.deleted = append(k.deleted, keys...)
}

func (k *keeper) countUnsaved() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.unsaved)
}

func (k *keeper) takeUnsaved() []*session {
	k.mu.Lock()
	defer k.mu.Unlock()
	unsaved := k.unsaved
	k.unsaved = nil
	return unsaved
}

func (k *keeper) takeDeleted() []model.SessionKey {
	k.mu.Lock()
	defer k.mu.Unlock()
	deleted := k.deleted
	k.deleted = nil
	return deleted
}

// report keeps how the archive last did. The board goes on whatever that was.
func (k *keeper) report(err error) {
	if err != nil {
		err = fmt.Errorf("the archive in %s cannot be used: %w", k.board.options.Archive.Path, err)
	}
	k.mu.Lock()
	news := err != nil && k.err == nil
	k.err = err
	k.mu.Unlock()
	if warn := k.board.options.Warn; news && warn != nil {
		warn(err.Error())
	}
}

func (k *keeper) trouble() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.err
}

func (k *keeper) run(ctx context.Context) {
	for beats := saveEvery; sleep(ctx, time.Duration(beats)*k.board.options.pace.list, nil); {
		// A session costs about the same to save with one new event or ten, so more sessions gather for longer.
		beats = min(saveEvery+k.countUnsaved()/sessionsPerBeat, longestGathering)
		if k.save(ctx) != nil {
			beats = retrySaveAfter
		}
		k.forgetLost()
		k.releaseBodies()
	}
}

// Flush waits until the archive, if there is one, holds all that the board has read.
func (b *Board) Flush(ctx context.Context) error {
	if b.keeper == nil {
		return nil
	}
	return b.keeper.save(ctx)
}

func (k *keeper) close(sound bool) {
	defer k.archive.Close()
	ctx := context.Background()
	if slices.ContainsFunc(k.board.sources(), func(src *source) bool { return src.started.Load() }) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, closingSave)
		defer cancel()
	}
	if sound {
		_ = k.save(ctx) // It has reported any failure.
	}
}

// save makes one round: it saves what has changed, erases what was deleted, and keeps the archive within its limits.
func (k *keeper) save(ctx context.Context) (err error) {
	select {
	case k.saving <- struct{}{}:
		defer func() { <-k.saving }()
	case <-ctx.Done():
		return ctx.Err()
	}
	unsaved := k.takeUnsaved()
	for batch := range slices.Chunk(unsaved, sessionsPerSave) {
		for _, s := range batch {
			s.unsaved.Store(false)
		}
		if err == nil {
			err = k.saveBatch(ctx, batch)
		}
		for _, s := range batch {
			if err != nil {
				k.note(s)
			}
		}
	}
	// What was deleted is erased even where time has run out.
	if deleted := k.takeDeleted(); len(deleted) > 0 {
		if failed := k.archive.Erase(context.WithoutCancel(ctx), deleted...); failed != nil {
			k.erase(deleted...)
			err = failed
		}
	}
	if err == nil && time.Since(k.prunedAt) > pruneEvery {
		k.prunedAt, err = time.Now(), k.archive.Prune(ctx)
	}
	if ctx.Err() == nil && (err != nil || len(unsaved) > 0) {
		k.report(err)
	}
	return err
}

// log is for a session that this run has not read.
func (k *keeper) log(key model.SessionKey) model.Log {
	log, err := k.archive.Log(context.Background(), key)
	if err != nil {
		return model.Events{}
	}
	return log
}
