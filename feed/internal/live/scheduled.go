package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/feed/internal/schedule"
	"blaiseboard/internal/client"
	"blaiseboard/model"
)

const (
	// Failed runs are first asked for after firstRunsAfter beats, to let the sessions go first, and then every runsEvery.
	firstRunsAfter = 3
	runsEvery      = 60
	// runsReach is how far back a failed run is of interest.
	runsReach = 7 * 24 * time.Hour
	// runsOverlap is how far each read goes back behind the newest known run, in case one was stored late.
	runsOverlap = 5 * time.Minute
	// runsPages stops a read whose pages never end. It is a million runs.
	runsPages = 1000
)

// scheduledRuns holds a source's runs that failed to start. They make no session, so no other route shows them.
type scheduledRuns struct {
	// reading guards byID and newest, and is held through a read.
	reading sync.Mutex
	byID    map[string]model.FailedRun
	newest  time.Time

	// latest holds the last failure of each deployment.
	latest atomic.Pointer[[]model.FailedRun]
}

// publish drops the runs from before a time, and folds the rest into one for each deployment.
func (r *scheduledRuns) publish(cutoff time.Time) {
	maps.DeleteFunc(r.byID, func(_ string, run model.FailedRun) bool { return run.At.Before(cutoff) })
	newestFirst := slices.SortedFunc(maps.Values(r.byID), func(a, b model.FailedRun) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.ID, b.ID))
	})
	var latest []model.FailedRun
	place := map[string]int{}
	for _, run := range newestFirst {
		if at, known := place[run.Deployment]; known {
			latest[at].Earlier++
			continue
		}
		place[run.Deployment] = len(latest)
		latest = append(latest, run)
	}
	r.latest.Store(&latest)
}

// FailedRuns reads the last failure of each deployment whose runs have lately failed to start.
// A source that has no such route, or whose key may not use it, has none.
func (b *Board) FailedRuns(ctx context.Context) ([]model.FailedRun, error) {
	var runs []model.FailedRun
	var errs []error
	for _, src := range b.sources() {
		if !src.Stated().Can(model.Schedule) {
			continue
		}
		if err := src.readFailedRuns(ctx, schedule.Operator); err != nil && !hasNoRuns(err) {
			errs = append(errs, fmt.Errorf("%s: scheduled runs: %w", src.Name, err))
		}
		runs = append(runs, *src.runs.latest.Load()...)
	}
	return runs, errors.Join(errs...)
}

// hasNoRuns reports whether a failure means that asking again is of no use.
func hasNoRuns(err error) bool {
	return slices.Contains([]client.Kind{client.NotFound, client.Forbidden, client.Refused, client.WrongAddress}, client.KindOf(err))
}

func (src *source) watchFailedRuns(ctx context.Context) {
	wait := firstRunsAfter * src.config.Beat
	for src.Stated().Can(model.Schedule) && sleep(ctx, wait, nil) {
		// While the list fails, a failure here would say nothing about the route.
		if health := src.health(); health.Problem != "" || health.Since.IsZero() {
			continue
		}
		if hasNoRuns(src.readFailedRuns(ctx, schedule.Changed)) {
			return
		}
		src.board.changed(nil)
		wait = runsEvery * src.config.Beat
	}
}

func (src *source) readFailedRuns(ctx context.Context, class schedule.Class) error {
	runs := &src.runs
	runs.reading.Lock()
	defer runs.reading.Unlock()
	agents, err := src.agentNames(ctx)
	if err != nil {
		return err
	}
	cutoff := time.Now().Add(-runsReach)
	defer runs.publish(cutoff)

	from := slices.MaxFunc([]time.Time{cutoff, runs.newest.Add(-runsOverlap)}, time.Time.Compare)
	query := url.Values{"has_error": {"true"}, "limit": {"1000"}, "created_at[gte]": {from.Add(src.routes.ClockOffset()).UTC().Format(time.RFC3339)}}
	pager := src.routes.Pages(client.Request{Turn: src.gate.newTurn(class), Path: "/v1/deployment_runs", Query: query})
	for page := 0; !pager.Done(); page++ {
		if page == runsPages {
			return fmt.Errorf("there are more than %d pages of them", runsPages)
		}
		err := pager.Next(ctx, func(raw []byte, _ int, _ bool) error {
			src.takeRun(gjson.ParseBytes(raw), agents)
			return nil
		})
		if err != nil {
			return err
		}
	}
	// Only a read that worked moves the mark, or the pages that were not read would be skipped for good.
	for _, run := range runs.byID {
		if run.At.After(runs.newest) {
			runs.newest = run.At
		}
	}
	return nil
}

// agentNames gives each agent's name by its id, where the board keeps to an agent by name. A run has only the id.
func (src *source) agentNames(ctx context.Context) (map[string]string, error) {
	names := map[string]string{}
	if agent := src.board.options.Agent; agent == "" || strings.HasPrefix(agent, "agent_") {
		return names, nil
	}
	agents, err := src.choices(ctx, "/v1/agents")
	for _, agent := range agents {
		names[agent.ID] = agent.Name
	}
	return names, err
}

func (src *source) takeRun(listed gjson.Result, agentNames map[string]string) {
	run := model.FailedRun{
		Source: src.Name, SourceID: src.ID, ID: listed.Get("id").Str, Deployment: listed.Get("deployment_id").Str, At: listed.Get("created_at").Time(),
		Error: cmp.Or(listed.Get("error.message").Str, listed.Get("error.type").Str),
	}
	agent := listed.Get("agent.id").Str
	wanted := src.admits(model.Object{AgentID: agent, AgentName: agentNames[agent], Created: run.At})
	run.At = run.At.Add(-src.routes.ClockOffset())
	if wanted && run.ID != "" && listed.Get("error").IsObject() {
		src.runs.byID[run.ID] = run
	}
}
