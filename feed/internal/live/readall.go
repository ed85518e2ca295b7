package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"blaiseboard/feed/internal/schedule"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/client"
	"blaiseboard/model"
)

// ReadAll lists every session once and reads its history, on a board that was
// not started. Where part fails it returns the rest, with the error.
func (b *Board) ReadAll(ctx context.Context) ([]*model.Row, error) {
	var rows []*model.Row
	err := b.ReadEach(ctx, func(learnt []*model.Row, _ int) { rows = append(rows, learnt...) })
	return rows, err
}

// ReadEach is [Board.ReadAll] that hands over rows as it learns them, each once,
// with the count of sessions listed so far. Those that run or may wait come first.
// It calls each at least twice a second, if need be with no rows.
func (b *Board) ReadEach(ctx context.Context, each func(learnt []*model.Row, listed int)) error {
	all := &fleetRead{wake: make(chan struct{}, 1), listed: map[*session]bool{}, listing: len(b.sources())}
	for _, src := range b.sources() {
		b.spawn(func(context.Context) { all.list(ctx, src) })
	}
	beat := time.NewTicker(b.options.pace.list / 2)
	defer beat.Stop()
	for {
		read, listed, finished := all.take()
		rows := make([]*model.Row, len(read))
		for i, s := range read {
			rows[i] = s.row()
			if s.src.Stopped == nil {
				rows[i] = unknownIfStale(rows[i])
			}
		}
		each(rows, listed)
		if finished {
			return all.failure()
		}
		select {
		case <-all.wake:
		case <-beat.C:
		case <-ctx.Done():
			return errors.Join(all.failure(), ctx.Err())
		case <-b.Done():
			return errors.Join(all.failure(), errClosed)
		}
	}
}

// unknownIfStale keeps a session whose read failed from passing for what an earlier run knew. A board
// marks such a row as stale, but a listing has no place for that.
func unknownIfStale(row *model.Row) *model.Row {
	if row.Link.State != model.Stale || row.Unread || row.State == model.Terminated {
		return row
	}
	unknown := *row
	unknown.State, unknown.Reason, unknown.Unread = model.Unknown, "history not read yet", true
	unknown.StopReason, unknown.Error = "", nil
	return &unknown
}

// fleetRead is one reading of every session.
type fleetRead struct {
	wake chan struct{}

	mu sync.Mutex
	// listing counts the sources whose lists are still being read, and unread the sessions.
	listing, unread int
	listed          map[*session]bool
	// read holds the sessions that have not been handed over yet.
	read []*session
	// listErrs names each source whose list failed. Of the sessions that failed, only the first is named.
	listErrs   []error
	sessionErr error
	failed     int
}

func (f *fleetRead) change(apply func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	apply()
	signal(f.wake)
}

func (f *fleetRead) take() (read []*session, listed int, finished bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	read, f.read = f.read, nil
	return read, len(f.listed), f.listing == 0 && f.unread == 0
}

func (f *fleetRead) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	sessionErr := f.sessionErr
	if f.failed > 1 {
		sessionErr = fmt.Errorf("%w; %d sessions in all could not be read", sessionErr, f.failed)
	}
	return errors.Join(errors.Join(f.listErrs...), sessionErr)
}

func (f *fleetRead) list(ctx context.Context, src *source) {
	if src.Stopped != nil {
		src.showStopped()
		f.change(func() {
			f.listing--
			f.read, f.listErrs = append(f.read, src.all()...), append(f.listErrs, fmt.Errorf("%s: %w", src.Name, src.refusal()))
		})
		return
	}
	src.recall()
	round := src.newRound(schedule.Everything)
	round.each = f.await
	var err error
	for failures := 0; !round.pager.Done(); {
		_, err = round.readPage(ctx)
		if err == nil && round.since.After(src.since()) {
			// The reply has shown that the source's clock is behind, so the list was asked for too few.
			round = src.newRound(schedule.Everything)
			round.each = f.await
		}
		if err == nil || round.pager.Done() {
			err, failures = nil, 0
			continue
		}
		if !client.MayPass(err) || failures >= listRetries || !src.backOff(ctx, failures) {
			break
		}
		failures++
	}
	if err == nil {
		src.inquireAfterUnlisted(ctx)
	}
	f.change(func() {
		f.listing--
		if err != nil {
			f.listErrs = append(f.listErrs, fmt.Errorf("%s: %w", src.Name, err))
		}
	})
}

func (src *source) inquireAfterUnlisted(ctx context.Context) {
	for _, s := range src.all() {
		if look(s, (*watched.Session).ObjectAt).IsZero() && ctx.Err() == nil {
			_ = s.fetchObject(ctx, src.gate.newTurn(schedule.Verify)) // It marks a session that is gone.
		}
	}
}

func (f *fleetRead) await(s *session) {
	isNew := false
	f.change(func() {
		isNew = !f.listed[s]
		f.listed[s] = true
		if isNew {
			f.unread++
		}
	})
	if isNew {
		s.whenSettled(func(err error) { f.change(func() { f.finish(s, err) }) })
	}
}

func (f *fleetRead) finish(s *session, err error) {
	f.unread--
	f.read = append(f.read, s)
	if err == nil || errors.Is(err, errGone) {
		return
	}
	f.failed++
	if f.sessionErr == nil {
		f.sessionErr = fmt.Errorf("%s: session %s: %w", s.src.Name, s.id, err)
	}
}
