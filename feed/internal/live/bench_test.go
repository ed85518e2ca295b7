package live

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/model"
)

// BenchmarkWithinTheRateLimit runs in real time, for long enough that every stream closes once.
func BenchmarkWithinTheRateLimit(b *testing.B) {
	const total, running, rate, life = 1000, 50, 600, 10 * time.Minute
	host := hostmock.Start(b)
	host.StreamLife = life
	var busy, quiet []*hostmock.Session
	for i := range total {
		s := host.Add(fmt.Sprint("s", i), "", "running", "says working")
		if i%(total/running) == 0 {
			busy = append(busy, s)
		} else {
			s.Emit("idle end_turn")
			quiet = append(quiet, s)
		}
	}
	start := time.Now()
	board := watch(b, host.URL, func(o *Options) { o.pace, o.Sources[0].Rate = pace{}, rate })
	right := func(sessions ...*hostmock.Session) {
		for slices.ContainsFunc(sessions, func(s *hostmock.Session) bool {
			row, truth := board.rows[s.ID], s.Summary()
			return row == nil || !row.Link.Current() || row.State != truth.State || row.Events != truth.Events
		}) {
			<-board.Changed()
			board.poll()
		}
	}
	right(busy...)
	b.ReportMetric(time.Since(start).Seconds(), "running-right-s")
	right(quiet...)
	b.ReportMetric(time.Since(start).Seconds(), "all-right-s")

	steady := time.Now()
	ask := func(s *hostmock.Session, call string) time.Duration {
		asked := time.Now()
		s.Emit("running", "call "+call+" bash ask make", "idle requires_action "+call)
		right(s)
		took := time.Since(asked)
		testkit.Must(b, board.do(model.ActionAllow, s.ID, call))
		return took
	}
	var watched, unwatched time.Duration
	for n, pause := 0, rand.New(rand.NewPCG(1, 1)); time.Since(start) < life+time.Minute; n++ {
		for _, s := range busy {
			s.Emit("says still working")
		}
		watched, unwatched = max(watched, ask(busy[n%running], fmt.Sprint("c", n))), max(unwatched, ask(quiet[n*7], "c"))
		quiet[n*7].Emit("idle end_turn")
		time.Sleep(time.Duration(pause.IntN(10_000)) * time.Millisecond)
	}
	requests, peak := slices.DeleteFunc(host.Requests(""), func(r hostmock.Request) bool { return r.At.Before(steady) }), 0
	for first, last := 0, 0; last < len(requests); last++ {
		for requests[last].At.Sub(requests[first].At) >= time.Minute {
			first++
		}
		peak = max(peak, last-first+1)
	}
	b.ReportMetric(watched.Seconds()*1e3, "watched-call-worst-ms")
	b.ReportMetric(unwatched.Seconds(), "other-call-worst-s")
	b.ReportMetric(float64(len(requests))/time.Since(steady).Minutes(), "mean-requests/min")
	b.ReportMetric(float64(peak), "peak-requests/min")
}
