package runner_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/plug"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/postgres"
	"blaiseboard/internal/runner/store/sqlite"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

const benchSessions = 100

func TestMain(m *testing.M) { testkit.Main(m) }

// instant is an agent and a plug that take no time of their own.
type instant struct{ work func() }

func (instant) Alive() bool                                         { return true }
func (instant) Close(context.Context)                               {}
func (instant) Run(context.Context, plug.Call) (plug.Effect, error) { return plug.Effect{}, nil }

func (a instant) Prompt(context.Context, []wire.Block) (agent.Outcome, error) {
	a.work()
	return agent.Outcome{Stop: model.StopEndTurn}, nil
}

// eachDurableStore serves a runner with two plugs, whose agent does the given work.
func eachDurableStore(b *testing.B, bench func(b *testing.B, serve func(work func(agent.Reporter)) rt.Served)) {
	for _, name := range []string{"sqlite", "postgres"} {
		b.Run(name, func(b *testing.B) {
			var sessions store.Store
			var err error
			if name == "sqlite" {
				sessions, err = sqlite.Open(b.Context(), b.TempDir())
			} else {
				sessions, err = postgres.Open(b.Context(), postgres.Options{URL: rt.Database(b)})
			}
			testkit.Must(b, err)
			b.Cleanup(func() { _ = sessions.Close() })
			bench(b, func(work func(agent.Reporter)) rt.Served {
				launch := func(_ context.Context, l agent.Launch) (agent.Agent, error) {
					return instant{func() { work(l.Report) }}, nil
				}
				return rt.Serve(b, runner.Config{
					Store: sessions, MaxRuns: benchSessions, Agents: []agent.Kind{{Launch: launch}},
					Setup: []plug.Spec{{Use: "a"}, {Use: "b"}}, Build: func(plug.Spec) (plug.Plug, error) { return instant{}, nil },
				})
			})
		})
	}
}

// result is an event of about 400 bytes.
var result = wire.Result(ids.New("sevt"), strings.Repeat("x", 200), false)

func inEverySession(b *testing.B, served rt.Served, run func(id string) error) {
	var ids []string
	for range benchSessions {
		ids = append(ids, served.New(0).ID)
	}
	b.ResetTimer()
	var sessions sync.WaitGroup
	for _, id := range ids {
		sessions.Go(func() {
			if err := run(id); err != nil {
				b.Error(err)
			}
		})
	}
	sessions.Wait()
	b.StopTimer()
	b.ReportMetric(float64(perSession(b)*benchSessions)/b.Elapsed().Seconds(), "events/s")
}

func perSession(b *testing.B) int { return (b.N + benchSessions - 1) / benchSessions }

// BenchmarkDurableEvents has 100 agents report events as fast as the runner takes them, until all are on disk.
func BenchmarkDurableEvents(b *testing.B) {
	eachDurableStore(b, func(b *testing.B, serve func(func(agent.Reporter)) rt.Served) {
		served := serve(func(report agent.Reporter) {
			for range perSession(b) {
				report.Log(result)
			}
		})
		inEverySession(b, served, func(id string) error {
			_, err := served.Runner.Send(b.Context(), id, wire.Message("go"))
			if err == nil {
				_, err = served.Runner.Await(b.Context(), id, func(s *store.Session) bool { return s.Stop == model.StopEndTurn })
			}
			return err
		})
	})
}

// BenchmarkAcknowledgedEvents is the worst case: each of 100 sessions waits for one event to be durable before it makes the next.
func BenchmarkAcknowledgedEvents(b *testing.B) {
	eachDurableStore(b, func(b *testing.B, serve func(func(agent.Reporter)) rt.Served) {
		served := serve(nil)
		rename := wire.UpdateRequest{Title: wire.Optional[string]{Given: true, Value: new(strings.Repeat("x", 280))}}
		inEverySession(b, served, func(id string) (err error) {
			for i := 0; i < perSession(b) && err == nil; i++ {
				_, err = served.Runner.Update(b.Context(), id, rename)
			}
			return err
		})
	})
}

// BenchmarkResume times a message from its POST to the agent's prompt, through a paused environment.
func BenchmarkResume(b *testing.B) {
	eachDurableStore(b, func(b *testing.B, serve func(func(agent.Reporter)) rt.Served) {
		prompted := make(chan time.Time, 1)
		s := serve(func(agent.Reporter) { prompted <- time.Now() }).New(0)
		var times []time.Duration
		for range b.N + 1 {
			sent := time.Now()
			s.Send(wire.Message("go"))
			times = append(times, (<-prompted).Sub(sent))
			s.Post("/pause", nil)
		}
		times = times[1:] // The first was a start.
		slices.Sort(times)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
		b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
	})
}
