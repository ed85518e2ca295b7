package feed

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/client"
	"blaiseboard/model"
)

const (
	listPageSize = "100"
	// Listing takes at most listShare of the budget, and rechecks of quiet sessions recheckShare.
	listShare    = 0.15
	recheckShare = 0.1
	// Archived sessions never change, so only every archivedEvery-th list includes them.
	archivedEvery = 10
	// Quiet sessions get streams while there is one session for streamCost requests a minute.
	streamCost  = 6
	cacheEvery  = 30 * time.Second
	listRetries = 2
)

// watch lists the sessions, again and again.
func (src *source) watch(ctx context.Context) {
	src.following.Store(true)
	pace, saved := src.board.options.pace, time.Now()
	for round, failures := 0, 0; ; {
		archived, started := round%archivedEvery == 0, time.Now()
		seen, pages, err := src.list(ctx, archived)
		if ctx.Err() != nil {
			return
		}
		looped := errors.Is(err, client.ErrCursorLoop)
		if err == nil {
			src.confirmVanished(ctx, seen, archived)
		} else if looped {
			err = nil
		}
		wait := src.listInterval(pages, time.Since(started))
		if src.report(err); err != nil {
			failures++
			wait = max(wait, min(pace.backoff(failures), 10*pace.list))
		} else {
			round, failures = round+1, 0
			src.schedule(wait)
		}
		if time.Since(saved) > cacheEvery {
			src.saveCache()
			saved = time.Now()
		}
		if !sleep(ctx, wait, src.relist) {
			return
		}
	}
}

func (src *source) listInterval(pages int, took time.Duration) time.Duration {
	least := src.board.options.pace.list
	if src.Rate == 0 {
		// With no budget to keep to, the cost is this machine's time.
		return max(least, min(time.Duration(pages)*least, 10*least), min(10*took, 20*least))
	}
	return max(2*least, time.Duration(float64(pages)/(listShare*float64(src.Rate))*60*float64(least)))
}

// list reads every page, and returns the sessions that it saw.
func (src *source) list(ctx context.Context, archived bool) (seen map[*session]bool, pages int, err error) {
	options := src.board.options
	query := url.Values{"limit": {listPageSize}}
	if archived {
		query.Set("include_archived", "true")
	}
	if !options.Since.IsZero() {
		query.Set("created_at[gte]", options.Since.UTC().Format(time.RFC3339))
	}
	if strings.HasPrefix(options.Agent, "agent_") {
		query.Set("agent_id", options.Agent)
	}
	seen = map[*session]bool{}
	pager := src.client.Pages(client.Request{Turn: client.Turn{Priority: client.Watched}, Path: "/v1/sessions", Query: query})
	for failures := 0; !pager.Done; pages++ {
		asked := time.Now()
		err := pager.Next(ctx, func(raw []byte, _ int, _ bool) error {
			if o, err := model.DecodeObject(raw); err == nil && options.admits(o) {
				s := src.session(o.ID)
				s.observe(o, raw, asked)
				seen[s] = true
			}
			return nil
		})
		kind := client.KindOf(err)
		switch {
		case err == nil:
			failures = 0
		case kind == client.NotFound:
			return seen, pages, &client.Error{Kind: client.WrongAddress, Text: fmt.Sprintf("wrong address: %s has no list of sessions", src.URL)}
		case pager.Done || !kind.Passing() || failures >= listRetries || !src.backOff(ctx, failures):
			return seen, pages, err
		default:
			failures++
		}
	}
	return seen, pages, nil
}

func (o Options) admits(object model.Object) bool {
	return (o.Agent == "" || o.Agent == object.AgentID || strings.EqualFold(o.Agent, object.AgentName)) &&
		(object.Created.IsZero() || !object.Created.Before(o.Since))
}

// confirmVanished asks after each session that the list left out. It may be
// archived or deleted, or a page may have shifted under the read.
func (src *source) confirmVanished(ctx context.Context, seen map[*session]bool, archived bool) {
	for _, s := range src.all() {
		if seen[s] {
			continue
		}
		s.mu.Lock()
		onlyCached := s.observed.IsZero()
		ask := !onlyCached && !s.asking && !s.deleted && (archived || !s.track.Object().Archived)
		s.asking = s.asking || ask
		s.mu.Unlock()
		if onlyCached {
			src.drop(s)
		} else if ask && ctx.Err() == nil {
			src.board.spawn(func(ctx context.Context) {
				_ = s.fetchObject(ctx, client.Changed) // The next list asks again.
				s.update(func() { s.asking = false })
			})
		}
	}
}

// schedule shares out streams, and rechecks the quiet sessions that were read
// longest ago, in case a change did not show in the list.
func (src *source) schedule(interval time.Duration) {
	type candidate struct {
		session *session
		read    time.Time
	}
	var due []candidate
	sessions, open := src.all(), 0
	pace := src.board.options.pace
	for _, s := range sessions {
		s.mu.Lock()
		if s.row().State != model.Terminated {
			open++
			if !s.streaming && !s.reading && time.Since(s.readAt) > pace.recheck {
				due = append(due, candidate{s, s.readAt})
			}
		}
		s.mu.Unlock()
	}
	room, budget := src.Rate/streamCost, float64(src.Rate)
	if src.Rate == 0 {
		room, budget = pace.streamRoom, 600
	}
	if roomy := open <= room; src.roomy.Swap(roomy) != roomy && roomy {
		for _, s := range sessions {
			s.update(s.plan)
		}
	}
	slices.SortFunc(due, func(a, b candidate) int { return a.read.Compare(b.read) })
	for _, c := range due[:min(len(due), max(1, int(recheckShare*budget*interval.Minutes())))] {
		c.session.update(func() { c.session.requestRead(client.Recheck) })
	}
}
