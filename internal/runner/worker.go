package runner

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/sys/backoff"
)

// batchLimit bounds how many reports share one write.
const batchLimit = 256

var storeBackoff = backoff.Policy{First: 50 * time.Millisecond, Limit: 2 * time.Second}

// worker runs one session while it has a running agent or environment, or work left to do.
// Its fields belong to one goroutine. Whatever can be slow, which is a hook or
// the agent, runs as a job, one at a time, and reports back through tasks.
type worker struct {
	runner *Runner
	id     string
	log    *slog.Logger
	// ctx ends when the worker must stop writing, as when it loses its lease.
	ctx    context.Context
	quit   context.CancelCauseFunc
	lease  *store.Lease
	record store.Session

	changed, idleCheck chan struct{}
	tasks              chan func()
	// unsaved holds edits that go into the next write.
	unsaved []func(*edit)

	jobs    sync.WaitGroup
	busy    bool
	hasSlot bool
	turn    *turn
	message draft
	// agent belongs to the job while there is one.
	agent agent.Agent
}

var errReleased = errors.New("the session has nothing left to do")

func newWorker(r *Runner, id string) *worker {
	w := &worker{
		runner: r, id: id, log: r.config.Log.With("session", id),
		changed: make(chan struct{}, 1), idleCheck: make(chan struct{}, 1), tasks: make(chan func(), batchLimit),
	}
	w.ctx, w.quit = context.WithCancelCause(r.ctx)
	return w
}

func (w *worker) run() {
	defer w.quit(nil)
	var err error
	if w.lease, err = w.runner.store.Acquire(w.ctx, w.id); err != nil {
		if !errors.Is(err, store.ErrHeld) && !errors.Is(err, store.ErrNotFound) {
			w.log.Warn("cannot take the session", "error", err)
		}
		return
	}
	defer w.leave()
	if w.lease.Lost != nil {
		go w.watchLease()
	}
	w.reload()
	w.recoverFromCrash()
	w.checkIdle()
	for w.ctx.Err() == nil {
		w.save()
		if w.ctx.Err() == nil && !w.advance() {
			w.wait()
		}
	}
}

func (w *worker) watchLease() {
	select {
	case <-w.lease.Lost:
		w.quit(store.ErrLeaseLost)
	case <-w.ctx.Done():
	}
}

// leave kills whatever still runs. It writes nothing and runs no hook, since
// the session may be another instance's by now.
func (w *worker) leave() {
	w.jobs.Wait()
	if w.agent != nil {
		w.agent.Close(w.ctx)
	}
	w.releaseSlot()
	w.runner.store.Abandon(w.lease)
	if cause := context.Cause(w.ctx); errors.Is(cause, store.ErrLeaseLost) {
		w.log.Warn("gave the session up", "cause", cause)
	}
}

// advance does the most urgent thing that can be done now, and reports whether there was one.
func (w *worker) advance() bool {
	return w.takeUrgentInput() || w.cutTurn() || !w.busy &&
		(w.moveEnvironment() || w.promptAgent() || w.openTurn() || w.finishRequests() || w.release())
}

// wait blocks until there may be something to do.
func (w *worker) wait() {
	var slots chan<- struct{}
	if w.readyForTurn() && !w.hasSlot {
		slots = w.runner.slots
	}
	stopping := w.runner.stopping
	if closed(stopping) && w.busy && (w.turn == nil || w.turn.cutCause != nil) {
		stopping = nil
	}
	select {
	case <-w.ctx.Done():
	case <-stopping:
	case slots <- struct{}{}:
		w.hasSlot = true
	case <-w.changed:
		w.reload()
	case <-w.idleCheck:
		w.checkIdle()
	case task := <-w.tasks:
		task()
		for n := len(w.tasks); n > 0; n-- {
			(<-w.tasks)()
		}
	}
}

func (w *worker) releaseSlot() {
	if w.hasSlot {
		<-w.runner.slots
		w.hasSlot = false
	}
}

// post has the worker's goroutine run a task.
func (w *worker) post(task func()) {
	select {
	case w.tasks <- task:
	case <-w.ctx.Done():
	}
}

// startJob runs a job in the background. The function that it returns runs on the worker's goroutine.
func (w *worker) startJob(job func() (finish func())) {
	w.busy = true
	w.jobs.Go(func() {
		finish := job()
		w.post(func() {
			w.busy = false
			finish()
		})
	})
}

// queueEdit adds an edit to the next write. An edit may run more than once, so it must touch only the session.
func (w *worker) queueEdit(fill func(*edit)) { w.unsaved = append(w.unsaved, fill) }

// save writes the edits so far, and reports whether they are durable.
func (w *worker) save() bool {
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

func (w *worker) reload() {
	w.retry(func() error {
		s, err := w.runner.store.Get(w.ctx, w.id)
		if err == nil {
			w.record = s
		}
		return err
	})
}

// retry calls try until it succeeds or the worker must stop, and reports whether it succeeded.
func (w *worker) retry(try func() error) bool {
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

// release gives up the lease once nothing of the session runs. The check is made
// again inside the write, so that no request can slip in between.
func (w *worker) release() bool {
	stopping := closed(w.runner.stopping)
	if w.turn != nil || !w.record.Environment.Resting() || needsWorker(&w.record) && !stopping {
		return false
	}
	var released bool
	w.queueEdit(func(e *edit) {
		released = stopping || !needsWorker(e.Session)
		e.change.Release = released
	})
	if w.save() && released {
		w.quit(errReleased)
	}
	return true
}
