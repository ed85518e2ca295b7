package live

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/model"
)

func TestTheListNoticesNewChangedAndVanishedSessions(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.PageSize = 2
	var sessions []*hostmock.Session
	for i := range 7 {
		sessions = append(sessions, host.Add(fmt.Sprint("s", i), "", "idle end_turn"))
	}
	board := watch(t, host.URL)
	for _, s := range sessions {
		board.is(s.ID, model.Finished)
	}
	host.Add("late", "", waits...)
	host.Remove(sessions[0])
	sessions[1].Freeze(`{"id":"s1","title":"renamed","status":"idle"}`)
	board.is("late", model.NeedsAction)
	board.until("s1", func(r *model.Row) bool { return r.Title == "renamed" })
	if row := board.is("s0", model.Terminated); row.Reason != "deleted" {
		t.Errorf("%+v", row)
	}
}

func TestRequestsCarryTheProtocolsHeaders(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("a/b?c", "", "running")
	watch(t, host.URL+"/v1/", func(o *Options) { o.Sources[0].OAuth, o.Sources[0].Workspace = true, "wrkspc_1" }).live("a/b?c")
	for _, r := range host.Requests("") {
		h := r.Header
		if h.Get("Anthropic-Version") != "2026-10-21" || h.Get("Anthropic-Beta") != "managed-agents-2026-04-01,oauth-2025-04-20" ||
			h.Get("Anthropic-Workspace-Id") != "wrkspc_1" || strings.HasSuffix(r.Path, "/stream") && r.Query != "event_deltas%5B%5D=agent.message" {
			t.Errorf("%s?%s: %v", r.Path, r.Query, h)
		}
	}
}

func TestEachTroubleHasItsOwnMessage(t *testing.T) {
	t.Parallel()
	var elsewhere atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	defer other.Close()
	host := hostmock.Start(t)
	host.Add("s", "", "running")
	board := watch(t, host.URL)
	for want, answer := range map[string]func(http.ResponseWriter, *http.Request){
		"bad key":                 func(w http.ResponseWriter, _ *http.Request) { hostmock.Refuse(w, 401, "not "+hostmock.Key) },
		"is unavailable":          func(w http.ResponseWriter, _ *http.Request) { hostmock.Refuse(w, 529, "overloaded") },
		"does not speak":          func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") },
		"has no list of sessions": func(w http.ResponseWriter, _ *http.Request) { hostmock.Refuse(w, 404, "no route") },
		"never follows a redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		},
	} {
		host.Intercept(func(w http.ResponseWriter, r *http.Request) bool { answer(w, r); return true })
		board.problem(want)
		if strings.Contains(board.latest.Sources[0].Problem, hostmock.Key) {
			t.Error("the message holds the key")
		}
		host.Intercept(nil)
		board.problem("")
	}
	host.Stop()
	board.problem("cannot reach")
	if elsewhere.Load() > 0 {
		t.Error("a redirect was followed")
	}
}

func TestAKeyIsFetchedAgainAfterA401(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", "running")
	var fetches atomic.Int32
	watch(t, host.URL, func(o *Options) {
		o.Sources[0].Key, o.Sources[0].FetchKey = "", func(context.Context) (string, error) {
			if fetches.Add(1) == 1 {
				return "expired", nil
			}
			return hostmock.Key + "\n", nil
		}
	}).live("s")
	if fetches.Load() != 2 {
		t.Errorf("%d fetches", fetches.Load())
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", "running")
	var refused atomic.Bool
	host.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		if refused.Swap(true) {
			return false
		}
		w.Header().Set("Retry-After", "1")
		hostmock.Refuse(w, http.StatusTooManyRequests, "slow down")
		return true
	})
	watch(t, host.URL).live("s")
	if requests := host.Requests(""); requests[1].At.Sub(requests[0].At) < time.Second {
		t.Errorf("it came back after %s", requests[1].At.Sub(requests[0].At))
	}
}

func TestASourceThatHangsDoesNotHoldUpAnother(t *testing.T) {
	t.Parallel()
	down, up := hostmock.Start(t), hostmock.Start(t)
	down.Intercept(func(_ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true })
	up.Add("s", "", waits...)
	board := watch(t, up.URL, func(o *Options) { o.Sources = append([]Source{{Name: "down", URL: down.URL}}, o.Sources...) })
	board.is("s", model.NeedsAction)
	testkit.Must(t, board.do(model.ActionAllow, "s", "c1"))
	if h := board.latest.Sources; h[0].Listed || !h[1].Listed {
		t.Errorf("%+v", h)
	}
}

// crowded gives a budget with no room for the streams of quiet sessions.
func crowded(tb testing.TB) (*hostmock.Host, []*hostmock.Session, func(*Options)) {
	host := hostmock.Start(tb)
	sessions := []*hostmock.Session{host.Add("busy", "", "running")}
	for i := range 12 {
		sessions = append(sessions, host.Add(fmt.Sprint("quiet", i), "", "running", "idle end_turn"))
	}
	return host, sessions, func(o *Options) { o.pace.streamRoom = 5 }
}

func TestQuietSessionsAreWatchedThroughTheList(t *testing.T) {
	t.Parallel()
	host, sessions, tight := crowded(t)
	board := watch(t, host.URL, tight)
	for _, s := range sessions[1:] {
		if row := board.is(s.ID, model.Finished); row.Link.State != model.Polled {
			t.Errorf("%s is %s", s.ID, row.Link.State)
		}
	}
	board.live("busy")
	if count(host, "/stream") != 1 {
		t.Errorf("%d streams", count(host, "/stream"))
	}
	sessions[1].Emit("running", "idle budget_reached") // It wakes and stops between two lists.
	sessions[2].Emit(waits...)
	sessions[3].Freeze("") // Its object gives no sign at all.
	sessions[3].Emit("running", "idle refusal")
	board.Focus(key("quiet9"))
	board.is("quiet0", model.BudgetReached)
	board.is("quiet2", model.Refused)
	board.live("quiet1")
	board.live("quiet9")
	host.Stop()
	board.until("quiet5", func(r *model.Row) bool { return r.Link.State == model.Stale })
}

func TestSinceAndAgentNarrowTheList(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", "running")
	for want, options := range map[int][]Options{
		1: {{Agent: "TESTER"}, {Agent: "agent_1"}, {Since: time.Now().Add(-2 * time.Hour)}},
		0: {{Agent: "other"}, {Since: time.Now().Add(-time.Minute)}},
	} {
		for _, o := range options {
			o.Sources = []Source{sourceAt(host.URL)}
			board, err := New(o, nil)
			testkit.Must(t, err)
			if rows, err := board.ReadAll(t.Context()); len(rows) != want || err != nil {
				t.Errorf("%+v: %d rows, %v", o, len(rows), err)
			}
			testkit.Must(t, board.Close())
		}
	}
}
