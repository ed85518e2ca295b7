package runner

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/sys/backoff"
)

var storeBackoff = backoff.Policy{First: 50 * time.Millisecond, Limit: 2 * time.Second}

// writer reads and writes one session's record, under its lease. It belongs to the worker's goroutine.
type writer struct {
	runner *Runner
	id     string
	log    *slog.Logger
	// ctx ends when writing must stop, as when the lease is lost.
	ctx    context.Context
	quit   context.CancelCauseFunc
	lease  *store.Lease
	record store.Session
	// unsaved holds edits that go into the next write.
	unsaved []func(*edit)
}

func (w *writer) watchLease() {
	select {
	case <-w.lease.Lost:
		w.quit(store.ErrLeaseLost)
	case <-w.ctx.Done():
	}
}

// queueEdit adds an edit to the next write. An edit may run more than once, so it must touch only the session.
func (w *writer) queueEdit(fill func(*edit)) { w.unsaved = append(w.unsaved, fill) }

// save writes the edits so far, and reports whether they are durable.
func (w *writer) save() bool {
	if len(w.unsaved) == 0 {
		return w.ctx.Err() == nil
	}
	edits, write := w.unsaved, rand.Uint64()
	w.unsaved = nil
	return w.retry(func() error {
		s, err := w.runner.store.Update(w.ctx, w.id, w.lease, func(change *store.Change) error {
			if change.Session.LastWrite == write {
				return nil // The last try went through, and only its answer was lost.
			}
			change.Session.LastWrite = write
			return w.runner.apply(change, func(e *edit) error {
				for _, fill := range edits {
					fill(e)
				}
				return nil
			})
		})
		if err == nil {
			w.record = s
		}
		return err
	})
}

func (w *writer) reload() {
	w.retry(func() error {
		s, err := w.runner.store.Get(w.ctx, w.id)
		if err == nil {
			w.record = s
		}
		return err
	})
}

// retry calls try until it succeeds or the worker must stop, and reports whether it succeeded.
func (w *writer) retry(try func() error) bool {
	for failures := 0; w.ctx.Err() == nil; failures++ {
		err := try()
		switch {
		case err == nil:
			return true
		case errors.Is(err, store.ErrLeaseLost) || errors.Is(err, store.ErrNotFound):
			w.quit(err)
		case w.ctx.Err() == nil:
			w.log.Warn("the store failed; trying again", "error", err)
		}
		select {
		case <-time.After(storeBackoff.Delay(failures, rand.Uint64())):
		case <-w.ctx.Done():
		}
	}
	return false
}
