package demo

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

// This file holds what a script needs for several turns, and for sub-agents that work side by side.

// followUp is a later turn of a story: what the operator wrote after a while, and what came of it.
type followUp struct {
	after   time.Duration
	request string
	play    func(*stage)
}

// playFollowUps sends each later request once the turn before it has ended.
func playFollowUps(ctx context.Context, r *role) error {
	for i := 0; ; i++ {
		over := func(s *store.Session) bool { return int(r.turnsPlayed.Load()) > i && !s.TurnOpen }
		if _, err := r.runner.Await(ctx, r.id, over); err != nil || i == len(r.followUps) {
			return err
		}
		r.skipAhead(r.followUps[i].after)
		if _, err := r.runner.Send(ctx, r.id, wire.Message(r.followUps[i].request)); err != nil {
			return err
		}
	}
}

// think is a request to the model that writes no message. The context grows by some tokens first.
func (s *stage) think(d time.Duration, grown int64) {
	span := ids.New("sevt")
	s.log(wire.Event{ID: span, Type: model.ModelRequestStart})
	s.wait(d)
	s.log(wire.Event{Type: model.AgentThinking})
	s.endRequest(span, s.growContext(grown, int64(40*d.Seconds())))
}

// growContext returns the tokens of a request that reads the context so far from the cache.
func (s *stage) growContext(by, output int64) wire.Tokens {
	return wire.Tokens{Input: 3, Output: output, CacheRead: s.role.contextTokens.Add(by) - by, CacheCreation: by}
}

// step makes a call that runs unasked, and takes a while.
func (s *stage) step(d time.Duration, a action) {
	if s.turnIsOver() {
		return
	}
	a.Evaluation = &wire.Evaluation{Type: "always_allow"}
	id := s.report.Use(a.Call)
	s.wait(d)
	s.log(wire.Result(id, a.result, a.fails))
}

// approved makes a call that asks, which the operator allowed after a while.
func (s *stage) approved(waited, took time.Duration, a action) {
	a.Evaluation = &wire.Evaluation{Type: "always_ask"}
	question, r := s.report.Ask(a.Call)[0], s.role
	_, s.err = r.runner.Await(s.ctx, r.id, func(session *store.Session) bool { return session.Stop == model.StopRequiresAction })
	s.wait(waited)
	if s.err == nil {
		_, s.err = r.runner.Send(s.ctx, r.id, wire.Allow(question.ID))
	}
	if s.err != nil {
		return
	}
	select {
	case <-question.Answer:
	case <-s.ctx.Done():
	}
	s.wait(took)
	s.log(wire.Result(question.ID, a.result, false))
}

func (a action) failing(result string) action {
	a.result, a.fails = result, true
	return a
}

func (a action) by(t thread) action {
	a.Thread = t.id
	return a
}

// delegate starts a sub-agent on a task.
func (s *stage) delegate(agentName, task string) thread {
	t := s.startThread(agentName, nil)
	s.log(wire.Event{Type: model.ThreadMessageSent, ToThread: t.id, ToAgent: t.agent, Content: wire.Text(task)})
	return t
}

// finishThread ends a sub-agent's turn, with its report unless that is empty.
func (s *stage) finishThread(t thread, report string, cost model.Cents) {
	if report != "" {
		s.log(wire.Event{Type: model.ThreadMessageReceived, FromThread: t.id, FromAgent: t.agent, Content: wire.Text(report)})
	}
	idle := t.event(model.ThreadIdle)
	idle.StopReason = &wire.StopReason{Type: model.StopEndTurn}
	idle.StopDetails = wire.Given[wire.Refusal](nil)
	s.log(idle)
	s.spend(agent.Micros(cost) * agent.Cent)
	s.role.bill.Lock()
	defer s.role.bill.Unlock()
	s.role.bill.threads = append(s.role.bill.threads, billedThread{id: t.id, cost: cost})
}

type billedThread struct {
	id   string
	cost model.Cents
}

// listedThread is as much of the hosted service's thread as the board reads.
type listedThread struct {
	ID     string     `json:"id"`
	Parent *string    `json:"parent_thread_id"`
	Usage  wire.Usage `json:"usage"`
}

// withThreadCosts adds the one route that a runner does not have, so that the demo shows what each sub-agent cost.
func (d *director) withThreadCosts(runner http.Handler, token string) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/", runner)
	routes.HandleFunc("GET /v1/sessions/{id}/threads", func(w http.ResponseWriter, r *http.Request) {
		allowed := subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) == 1
		threads := d.listThreads(r.Context(), r.PathValue("id"))
		if !allowed || threads == nil {
			runner.ServeHTTP(w, r) // It refuses in its own words.
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(struct { // A client that has gone needs no reply.
			Data []listedThread `json:"data"`
		}{threads})
	})
	return routes
}

func (d *director) listThreads(ctx context.Context, id string) (threads []listedThread) {
	bill := &d.role(id).bill
	bill.Lock()
	billed := slices.Clone(bill.threads)
	bill.Unlock()
	if len(billed) == 0 {
		return nil
	}
	session, err := d.runner.Await(ctx, id, func(*store.Session) bool { return true })
	if err != nil {
		return nil
	}
	primary, left := "sthr_primary", model.Cents(session.Cost/agent.Cent)
	for _, thread := range billed {
		threads = append(threads, listedThread{ID: thread.id, Parent: &primary, Usage: wire.Usage{ListCost: wire.Dollars(thread.cost)}})
		left -= thread.cost
	}
	return append(threads, listedThread{ID: primary, Usage: wire.Usage{ListCost: wire.Dollars(left)}})
}
