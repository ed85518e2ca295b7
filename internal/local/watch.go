package local

import (
	"context"
	"sync"
	"time"
)

// watch keeps the roster current, and names the sessions that change, until ctx ends.
func (r *roster) watch(ctx context.Context, changed func(session string)) {
	news := make(chan struct{}, 1)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	helpers.Go(func() {
		r.Watch(ctx, func() {
			select {
			case news <- struct{}{}:
			default:
			}
		})
	})
	// A long log must not delay a wait, so the logs have a goroutine of their own.
	helpers.Go(func() { r.followLogs(ctx) })
	defer r.watched.Store(false)
	ticks, lists := time.NewTicker(followEvery), time.NewTicker(listEvery/2)
	defer ticks.Stop()
	defer lists.Stop()
	told := map[string]string{}
	for ask := true; ctx.Err() == nil; {
		if ask {
			r.refresh(ctx)
			r.watched.Store(true)
		}
		told = r.tell(told, ask, changed)
		select {
		case <-news:
			ask = true
		case <-lists.C:
			ask = true
		case <-ticks.C:
			ask = false
		case <-ctx.Done():
		}
	}
}

// tell names the sessions whose objects differ from those that were last told, and returns the new ones.
// Unless the agent was asked, only a session that awaits its log can differ.
func (r *roster) tell(before map[string]string, asked bool, changed func(session string)) map[string]string {
	after := make(map[string]string, len(before))
	for _, s := range r.all() {
		object, known := before[s.id]
		if asked || !known || s.isUnsettled() {
			object = string(s.object())
		}
		after[s.id] = object
		if object != before[s.id] {
			changed(s.id)
		}
	}
	for id := range before {
		if _, stays := after[id]; !stays {
			changed(id)
		}
	}
	return after
}

func (r *roster) followLogs(ctx context.Context) {
	ticks := time.NewTicker(followEvery)
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		for _, s := range r.all() {
			s.log.follow(s.mayWrite())
		}
	}
}
