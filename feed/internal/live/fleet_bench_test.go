package live

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/model"
)

// largeFleet is served over HTTP in real time, at 600 requests a minute. Of its
// sessions 50 run and 100 can ask, and the oldest of those waits.
type largeFleet struct {
	host         *hostmock.Host
	all, running []*hostmock.Session
	options      func(*Options)
	board        *rig
	start        time.Time
	// due holds when each session that the board has yet to show rightly changed, and worst the longest that each kind took.
	due   map[*hostmock.Session]awaited
	worst map[string]time.Duration
}

type awaited struct {
	metric string
	since  time.Time
}

func newLargeFleet(b *testing.B, size int) *largeFleet {
	where := archive.Config{Path: filepath.Join(b.TempDir(), "archive.db"), RowsOnly: true}
	f := &largeFleet{host: hostmock.Start(b), due: map[*hostmock.Session]awaited{}, worst: map[string]time.Duration{}}
	f.options = func(o *Options) {
		o.pace, o.Sources[0].Rate = pace{}, 600
		o.Archive = where
	}
	f.host.StreamLife = 10 * time.Minute
	for i := range size {
		s := f.host.Add(fmt.Sprint("s", i), "", "running", "says working")
		if i%(size/100) != 0 {
			s.NeverAsks()
		}
		switch {
		case i == 0:
			s.Emit(waits[1:]...)
		case i%(size/50) == 7:
			f.running = append(f.running, s)
		default:
			s.Emit("idle end_turn")
		}
		f.all = append(f.all, s)
	}
	return f
}

func (f *largeFleet) await(metric string, sessions ...*hostmock.Session) {
	for _, s := range sessions {
		f.due[s] = awaited{metric, time.Now()}
	}
}

// run has a quiet session ask every few seconds for so long, and then waits until the board has shown them all.
func (f *largeFleet) run(b *testing.B, asking time.Duration) {
	random, nextCall, end := rand.New(rand.NewPCG(1, 1)), time.Now(), time.Now().Add(asking)
	for len(f.due) > 0 || time.Now().Before(end) {
		if s := f.all[random.IntN(len(f.all))]; nextCall.Before(time.Now()) && nextCall.Before(end) && s.Summary().State == model.Finished {
			s.Emit(waits...)
			f.await("new-call-worst-s", s)
			nextCall = nextCall.Add(4100 * time.Millisecond)
		}
		time.Sleep(20 * time.Millisecond)
		f.board.poll()
		for s, change := range f.due {
			if row := f.board.rows[s.ID]; row != nil && row.Link.Current() && row.State == s.Summary().State {
				f.worst[change.metric] = max(f.worst[change.metric], time.Since(change.since))
				delete(f.due, s)
			}
		}
	}
	for metric, worst := range f.worst {
		b.ReportMetric(worst.Seconds(), metric)
	}
}

func (f *largeFleet) coldStart(b *testing.B, asking time.Duration) {
	f.await("running-right-s", f.running...)
	f.await("oldest-call-s", f.all[0])
	f.start, f.board = time.Now(), watch(b, f.host.URL, f.options)
	f.run(b, asking)
	b.ReportMetric(time.Since(f.board.latest.Sources[0].QuietAsOf).Seconds(), "quiet-rows-age-s")
	_, peak := f.requestsSince(f.start)
	b.ReportMetric(float64(peak), "peak-requests/min")
}

func (f *largeFleet) requestsSince(since time.Time) (count, peak int) {
	requests := slices.DeleteFunc(f.host.Requests(""), func(r hostmock.Request) bool { return r.At.Before(since) })
	for first, last := 0, 0; last < len(requests); last++ {
		for requests[last].At.Sub(requests[first].At) >= time.Minute {
			first++
		}
		peak = max(peak, last-first+1)
	}
	return len(requests), peak
}

// readEverything fills the archive with no rate limit, as half an hour of first reads would.
func (f *largeFleet) readEverything(b *testing.B) {
	testkit.Must(b, f.board.close())
	unlimited := watch(b, f.host.URL, f.options, func(o *Options) { o.Sources[0].Rate, o.pace.lag = 0, time.Millisecond })
	for _, s := range f.all {
		unlimited.until(s.ID, func(r *model.Row) bool { return r.Link.Current() && !r.Unread })
	}
	kept := archive.New(unlimited.options.Archive)
	defer kept.Close()
	// Reads this fast outrun the archiver, and a board that closes saves only so many rows.
	testkit.Eventually(b, "every quiet row is saved as verified", func() bool {
		stored, _ := kept.Sessions(b.Context())
		stored = slices.DeleteFunc(stored, func(s archive.Session) bool { return bytes.Contains(s.Summary, []byte(`"version":"0"`)) })
		return len(stored) >= len(f.all)-len(f.running)-1
	})
	f.board = unlimited
}

func BenchmarkTenThousandSessions(b *testing.B) {
	f := newLargeFleet(b, 10_000)
	f.coldStart(b, time.Minute)
	f.readEverything(b)
	testkit.Must(b, f.board.close())
	f.board = watch(b, f.host.URL, f.options)
	time.Sleep(time.Minute)
	steady := time.Now()
	time.Sleep(time.Minute)
	count, _ := f.requestsSince(steady)
	b.ReportMetric(float64(count), "steady-requests/min")
}

func BenchmarkFiftyThousandSessions(b *testing.B) {
	f := newLargeFleet(b, 50_000)
	f.coldStart(b, 30*time.Second)
	f.readEverything(b)
	quit := time.Now()
	testkit.Must(b, f.board.close())
	b.ReportMetric(time.Since(quit).Seconds(), "quit-s")
}
