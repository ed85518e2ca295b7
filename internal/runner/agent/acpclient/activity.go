package acpclient

import (
	"context"
	"sync/atomic"
	"time"
)

// activity knows whether an agent is at work when no prompt says so.
type activity struct {
	patience time.Duration
	// signs gets a value whenever the agent sends something or gets an answer, and count counts those.
	signs chan struct{}
	count atomic.Int64
	// requests counts the agent's requests that are still being served.
	requests atomic.Int64
	// working is set where the agent itself says that it is.
	working atomic.Bool
}

func (a *activity) note() {
	a.count.Add(1)
	select {
	case a.signs <- struct{}{}:
	default:
	}
}

// request counts a request as open until the function that it returns is called.
func (a *activity) request() func() {
	a.requests.Add(1)
	return func() {
		a.requests.Add(-1)
		a.note()
	}
}

func (a *activity) hasRequests() bool { return a.requests.Load() > 0 }

func (a *activity) setWorking(working bool) {
	a.working.Store(working)
	a.note()
}

// awaitQuiet follows work that goes on with no prompt open, until ctx ends or the agent is dead. The protocol
// has no word for its end, so it is over once no request or call is open and the agent has sent nothing for a moment.
func (a *activity) awaitQuiet(ctx context.Context, hasOpenCalls func() bool, dead <-chan struct{}) (quiet bool) {
	for {
		var silence <-chan time.Time
		if !a.hasRequests() && !a.working.Load() && !hasOpenCalls() {
			silence = time.After(a.patience)
		}
		select {
		case <-a.signs:
		case <-silence:
			return true
		case <-dead:
			return false
		case <-ctx.Done():
			return false
		}
	}
}
