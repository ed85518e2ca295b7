package demo

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

// director creates each session's history. Each is really run, through the requests
// that a client would make, under a clock that starts in the past and skips every wait.
type director struct {
	runner *runner.Runner
	// roles maps a session's id to its *role.
	roles sync.Map
}

// story is one kind of session.
type story struct {
	title, request string
	agent          agent.Profile
	// age is how long ago the session was made.
	age time.Duration
	cap model.Cents
	// play is the first turn, and resume any later one whose message says "continue".
	play, resume func(*stage)
	followUps    []followUp
	// ongoing is set where the first turn runs into the present.
	ongoing bool
	// afterwards is what an operator did after the first turn stopped.
	afterwards func(context.Context, *role) error
}

// role is a story being played by a session.
type role struct {
	story
	id     string
	seed   uint64
	runner *runner.Runner
	// past is the session's clock in Unix nanoseconds, and zero in the present.
	past           atomic.Int64
	reachedPresent chan struct{}
	played         atomic.Bool
	turnsPlayed    atomic.Int32
	// contextTokens is the size of the context, in a story that keeps count.
	contextTokens atomic.Int64
	// bill holds what each sub-agent has cost.
	bill struct {
		sync.Mutex
		threads []billedThread
	}
	// slowPause makes the next pause take a while.
	slowPause atomic.Bool
}

func (d *director) role(session string) *role {
	if r, ok := d.roles.Load(session); ok {
		return r.(*role)
	}
	return &role{} // A session that the operator made has no story.
}

func (d *director) now(session string) time.Time {
	if r, ok := d.roles.Load(session); ok {
		if past := r.(*role).past.Load(); past != 0 {
			return time.Unix(0, past)
		}
	}
	return time.Now()
}

func (d *director) createSessions(ctx context.Context, options Options) error {
	random := rand.New(rand.NewPCG(uint64(options.Seed), 0))
	stories := cast()
	group, _ := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i := range cmp.Or(options.Sessions, len(stories)) {
		r := &role{id: ids.From("sesn", random.IntN), seed: random.Uint64(), runner: d.runner, reachedPresent: make(chan struct{})}
		if i < len(stories) {
			r.story = stories[i]
		} else {
			r.story = fillerStory(i, random)
		}
		r.past.Store(time.Now().Add(-r.age).UnixNano())
		d.roles.Store(r.id, r)
		group.Go(func() error { return r.playPast(ctx) })
	}
	return group.Wait()
}

// playPast plays a session's past.
func (r *role) playPast(ctx context.Context) error {
	defer r.past.Store(0)
	request := wire.CreateRequest{ID: r.id, Agent: wire.AgentRef(r.agent.ID), Title: r.title, Budget: wire.Limit(r.cap)}
	if r.request != "" {
		request.InitialEvents = []wire.Input{wire.Message(r.request)}
	}
	if _, err := r.runner.Create(ctx, request); err != nil || r.request == "" {
		return err
	}
	if r.ongoing {
		select {
		case <-r.reachedPresent:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	s, err := r.runner.Await(ctx, r.id, func(s *store.Session) bool { return s.Stop != "" })
	switch {
	case err != nil:
		return err
	case r.afterwards != nil:
		return r.afterwards(ctx, r)
	case !s.TurnOpen && time.Since(s.LastEvent) > runner.DefaultIdle:
		r.skipAhead(runner.DefaultIdle)
		_, err = r.runner.Pause(ctx, r.id)
	}
	return err
}

// skipAhead moves the clock on, and reports false if the session is in the present.
func (r *role) skipAhead(d time.Duration) bool {
	past := r.past.Load()
	return past != 0 && r.past.CompareAndSwap(past, min(past+int64(d), time.Now().UnixNano()))
}

func interruptIt(ctx context.Context, r *role) error {
	r.skipAhead(25 * time.Second)
	if _, err := r.runner.Send(ctx, r.id, wire.Input{Type: model.UserInterrupt}); err != nil {
		return err
	}
	_, err := r.runner.Await(ctx, r.id, func(s *store.Session) bool { return !s.TurnOpen })
	return err
}

func archiveIt(ctx context.Context, r *role) error {
	r.skipAhead(3 * time.Minute)
	_, err := r.runner.Archive(ctx, r.id, false)
	return err
}

// writeDuringPause sends a message that stays queued until a slow pause is over.
func writeDuringPause(ctx context.Context, r *role) error {
	r.past.Store(0)
	r.slowPause.Store(true)
	go func() { _, _ = r.runner.Pause(ctx, r.id) }()
	if _, err := r.runner.Await(ctx, r.id, func(s *store.Session) bool { return s.Environment.Moving() }); err != nil {
		return err
	}
	_, err := r.runner.Send(ctx, r.id, wire.Message("Do the same for the German pages."))
	return err
}
