package live

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestPagingSurvivesEmptyPages(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.PageSize = 1
	host.Add("s", "", waits...)
	host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		first := isHistory(r) && r.FormValue("page") == ""
		if first {
			fmt.Fprint(w, `{"data":[],"next_page":"0"}`)
		}
		return first
	})
	if row := watch(t, host.URL).is("s", model.NeedsAction); row.Events != 3 {
		t.Errorf("%d events", row.Events)
	}
}

func TestACursorThatLoopsEndsTheRead(t *testing.T) {
	t.Parallel()
	for name, served := range map[string]int{"at the end": 3, "before the end": 2} {
		t.Run(name, func(t *testing.T) {
			host := hostmock.Start(t)
			s := host.Add("s", "", "running", "idle end_turn", "running")
			s.Freeze(`{"id":"s","status":"idle"}`)
			host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				loops := isHistory(r) && r.FormValue("order") == "asc"
				if loops {
					fmt.Fprintf(w, `{"data":[%s`, s.History()[0])
					for _, raw := range s.History()[1:served] {
						fmt.Fprintf(w, ",%s", raw)
					}
					fmt.Fprint(w, `],"next_page":"again"}`)
				}
				return loops
			})
			board := watch(t, host.URL)
			if served == 3 {
				board.is("s", model.Running)
			} else if row := board.until("s", func(r *model.Row) bool { return r.Link.State == model.Stale }); row.State != model.Unknown {
				t.Errorf("half a history was taken for the whole: %s", row.State)
			}
		})
	}
}

func addLong(host *hostmock.Host, id string, events int) *hostmock.Session {
	s := host.Add(id, "")
	for n := range events {
		s.Store(wiretest.Realistic(nil, n, wiretest.Epoch.Add(time.Duration(n)*time.Millisecond)))
	}
	return s
}

// liveEventsPassAHeldRead holds up a session's history, and needs a call to show meanwhile.
func liveEventsPassAHeldRead(tb testing.TB, host *hostmock.Host, s *hostmock.Session, board func() *rig) *rig {
	held, release := make(chan struct{}, 1), make(chan struct{})
	host.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if isHistory(r) && strings.Contains(r.URL.Path, s.ID) {
			signal(held)
			<-release
		}
		return false
	})
	defer host.Intercept(nil)
	defer close(release)
	s.CloseStreams()
	r := board()
	<-held
	wiretest.Eventually(tb, func() string { return wiretest.Unless(s.Streams() == 1, "no stream") })
	s.Emit("call passing bash ask make", "idle requires_action passing")
	history := s.History()
	row := r.until(s.ID, func(r *model.Row) bool {
		// On a busy machine the stream may have been taken for stalled just then, and replaced.
		s.Send(slices.Concat(framed(history[len(history)-2]), framed(history[len(history)-1])))
		_, open := r.Awaited("passing")
		return open
	})
	if row.Link.Current() {
		tb.Errorf("the row claims to be current while its history is held: %+v", row.Link)
	}
	return r
}

func TestLiveEventsNeverWaitForTheHistory(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := addLong(host, "s", 3000)
	board := liveEventsPassAHeldRead(t, host, s, func() *rig { return watch(t, host.URL) })
	if row := board.is("s", model.NeedsAction); row.Events != 3002 {
		t.Errorf("%d events", row.Events)
	}
}

func TestALongHistoryIsReadAgainFromItsEnd(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := addLong(host, "s", 11_010), watch(t, host.URL)
	board.live("s")
	host.Stop()
	before := count(host, "/events")
	for range 300 {
		s.Emit("says missed")
	}
	s.Emit(waits...)
	host.Resume()
	row := board.is("s", model.NeedsAction)
	if reads := count(host, "/events") - before; row.Events != 11_313 || reads > 9 {
		t.Errorf("%d events, in %d reads", row.Events, reads)
	}
	if e := board.Log(key("s")).Event(11_010); e.ID != "sevt_s_11011" {
		t.Errorf("the missed events start with %s", e.ID)
	}
}

func TestAnArchivedHistoryThatComesBackEmptyErasesNothing(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", "running", "idle end_turn"), watch(t, host.URL)
	board.live("s")
	s.Archive()
	s.CloseStreams()
	if row := board.is("s", model.Terminated); row.Events != 2 || row.Reason != "archived" {
		t.Errorf("%+v", row)
	}
}
