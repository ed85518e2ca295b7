package live

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/feed/internal/link"
	"blaiseboard/feed/internal/schedule"
	"blaiseboard/feed/internal/watched"
	"blaiseboard/internal/client"
	"blaiseboard/model"
)

// Workers are asked after every workersEvery beats, and only while a session may be waiting for one.
const workersEvery = 15

// environments remembers which of a source's environments are self-hosted. There a
// call can wait for a worker, whatever the agent's tools say.
type environments struct {
	// wanted is signalled when a session names one that is not known yet.
	wanted chan struct{}

	mu sync.Mutex
	// isSelfHosted has an entry for each that has been looked for.
	isSelfHosted map[string]bool
	unknown      map[string]bool
}

// selfHosted reports whether the session's environment is known to be.
func (e *environments) selfHosted(o model.Object) bool {
	if o.Abilities.Can(model.RunEnvironment) || o.EnvironmentID == "" {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	selfHosted, known := e.isSelfHosted[o.EnvironmentID]
	if !known && !e.unknown[o.EnvironmentID] {
		e.unknown[o.EnvironmentID] = true
		signal(e.wanted)
	}
	return selfHosted
}

func (e *environments) anyUnknown() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.unknown) > 0
}

// learn takes in the whole list. One that it lacks is not looked for again.
func (e *environments) learn(listed map[string]bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for id := range e.unknown {
		listed[id] = listed[id] || e.isSelfHosted[id]
	}
	for id, selfHosted := range e.isSelfHosted {
		listed[id] = listed[id] || selfHosted
	}
	e.isSelfHosted = listed
	clear(e.unknown)
}

func (src *source) watchEnvironments(ctx context.Context) {
	for sleep(ctx, workersEvery*src.config.Beat, src.environments.wanted) {
		src.askAfterWorkers(ctx, schedule.Changed, src.all())
	}
}

// askAfterWorkers tells each of these sessions that may be waiting for a worker whether one is polling.
func (src *source) askAfterWorkers(ctx context.Context, class schedule.Class, sessions []*session) {
	if src.environments.anyUnknown() {
		src.listEnvironments(ctx, class)
	}
	answers := map[string]model.Workers{}
	for _, s := range sessions {
		object := look(s, (*watched.Session).Object)
		if !src.environments.selfHosted(object) {
			continue
		}
		workers, asked := answers[object.EnvironmentID]
		if !asked && watched.NeedsWorker(s.row()) {
			workers = src.workers(ctx, class, object.EnvironmentID)
			answers[object.EnvironmentID] = workers
		}
		s.update(func(w *watched.Session, now time.Time) link.Actions { return w.SetWorkers(workers, now) })
	}
}

func (src *source) listEnvironments(ctx context.Context, class schedule.Class) {
	listed := map[string]bool{}
	query := url.Values{"limit": {client.PageSize}, "include_archived": {"true"}}
	err := src.readList(ctx, class, "/v1/environments", query, func(raw []byte) error {
		listed[gjson.GetBytes(raw, "id").Str] = gjson.GetBytes(raw, "config.type").Str == "self_hosted"
		return nil
	})
	if client.MayPass(err) && !errors.Is(err, client.ErrCursorLoop) {
		return // The next round tries again.
	}
	src.environments.learn(listed)
}

// workers gives the zero value, which claims nothing, where the source does not say.
func (src *source) workers(ctx context.Context, class schedule.Class, environment string) model.Workers {
	path := "/v1/environments/" + client.Segment(environment) + "/work/stats"
	raw, _ := src.routes.Call(ctx, client.Request{Turn: src.gate.newTurn(class), Path: path})
	polling := gjson.GetBytes(raw, "workers_polling")
	return model.Workers{Known: polling.Type == gjson.Number, Polling: int(polling.Int())}
}
