package feed

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"blaiseboard/internal/client"
)

// pace holds the board's intervals, which tests shorten.
type pace struct {
	stall      time.Duration
	list       time.Duration
	retry      time.Duration
	retryLimit time.Duration
	tick       time.Duration
	// recheck is the most often that a quiet session with no stream is read for no reason.
	recheck time.Duration
	// streamRoom is how many sessions may all have streams, on a source with no rate limit.
	streamRoom int
	// wall reads the clock that goes on while the machine sleeps.
	wall func() time.Time
}

func (p pace) withDefaults() pace {
	p.stall = cmp.Or(p.stall, client.DefaultStall)
	p.list = cmp.Or(p.list, time.Second)
	p.retry = cmp.Or(p.retry, 250*time.Millisecond)
	p.retryLimit = cmp.Or(p.retryLimit, 30*time.Second)
	p.tick = cmp.Or(p.tick, time.Second)
	p.recheck = cmp.Or(p.recheck, 60*p.list)
	p.streamRoom = cmp.Or(p.streamRoom, 2000)
	if p.wall == nil {
		p.wall = func() time.Time { return time.Now().Round(0) }
	}
	return p
}

// backoff is the wait after some failures in a row: doubling, bounded, and
// jittered so that a thousand sessions do not come back as one.
func (p pace) backoff(failures int) time.Duration {
	most := min(p.retry<<min(failures, 16), p.retryLimit)
	return most/2 + rand.N(most/2+1)
}

// sleep waits for d or for early, and reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration, early <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-early:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// sleepGap is how far the wall clock must jump to be taken for a sleep.
const sleepGap = 10 * time.Second

// keepTime notices a sleep, after which open streams are dead without knowing
// it, and trouble with the disk.
func (b *Board) keepTime(ctx context.Context) {
	p := b.options.pace
	for last := p.wall(); sleep(ctx, p.tick, nil); {
		now := p.wall()
		if now.Sub(last).Abs() > sleepGap {
			for _, src := range b.sources {
				src.distrust(last)
			}
		}
		last = now
		b.checkDisk()
	}
}

func (b *Board) checkDisk() {
	err := b.store.Err()
	if b.recorder != nil {
		err = errors.Join(b.recorder.Err(), err)
	}
	problem := ""
	if err != nil {
		problem = err.Error()
	}
	b.mu.Lock()
	news := problem != b.problem
	b.problem = problem
	b.mu.Unlock()
	if news {
		b.changed(nil)
	}
}
