package client

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on a fake clock, so their minutes take no time.

// crowd keeps n requests of one priority waiting at a gate, and calls passed for each that gets through.
func crowd(ctx context.Context, g *gate, n int, turn Turn, passed func()) {
	for range n {
		go func() {
			for g.enter(ctx, turn) == nil {
				passed()
				g.leave()
			}
		}()
	}
}

func TestNoMinuteExceedsTheRate(t *testing.T) {
	for _, rate := range []int{2, 7, 60, 600} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var times []time.Time
			ctx, cancel := context.WithCancel(t.Context())
			g := newGate(rate)
			for _, priority := range []Priority{Operator, FirstRead} {
				crowd(ctx, g, 20, Turn{Priority: priority}, func() {
					mu.Lock()
					defer mu.Unlock()
					times = append(times, time.Now())
				})
			}
			time.Sleep(10 * time.Minute)
			cancel()
			synctest.Wait()
			for i := rate; i < len(times); i++ {
				if span := times[i].Sub(times[i-rate]); span < time.Minute {
					t.Fatalf("%d requests came in %s", rate+1, span)
				}
			}
			if len(times) < rate*5 {
				t.Errorf("only %d requests in ten minutes at a rate of %d", len(times), rate)
			}
		})
	}
}

func TestTheOperatorGoesFirstAndNothingStarves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(600)
		crowd(t.Context(), g, 500, Turn{Priority: CatchUp}, func() {})
		time.Sleep(time.Minute)
		wait := func(turn Turn) time.Duration {
			start := time.Now()
			if err := g.enter(t.Context(), turn); err != nil {
				t.Fatal(err)
			}
			g.leave()
			return time.Since(start)
		}
		var onScreen atomic.Int32
		onScreen.Add(1)
		waits := []time.Duration{wait(Turn{}), wait(Turn{Recheck, &onScreen}), wait(Turn{Priority: Recheck})}
		if waits[0] != 0 || waits[1] > time.Second || !slices.IsSorted(waits) || waits[2] > 10*time.Minute {
			t.Errorf("the operator, the session on screen and a recheck waited %v", waits)
		}
	})
}

func TestALowRemainderHoldsOnlyTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, start := newGate(0), time.Now()
		g.holdBackground(2 * time.Second)
		for i, priority := range []Priority{Operator, Watched} {
			if err := g.enter(t.Context(), Turn{Priority: priority}); err != nil || time.Since(start) != time.Duration(2*i)*time.Second {
				t.Errorf("priority %d went after %s: %v", priority, time.Since(start), err)
			}
		}
	})
}
