package live

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/model"
)

func isPost(r *http.Request) bool { return r.Method == http.MethodPost }

func TestAnswersAreExactlyWhatTheProtocolAsksFor(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", "call c1 bash ask make thread=child", "call c2 bash ask rm", "custom c3 lookup", "idle requires_action c1 c2 c3")
	board := watch(t, host.URL)
	board.is("s", model.NeedsAction)
	for i, tt := range []struct {
		cmd  model.Command
		want string
	}{
		{model.Command{Action: model.ActionAllow, Call: "c1", Text: "ignored"}, `{"type":"user.tool_confirmation","tool_use_id":"c1","result":"allow"}`},
		{model.Command{Action: model.ActionDeny, Call: "c2", Text: "no"}, `{"type":"user.tool_confirmation","tool_use_id":"c2","result":"deny","deny_message":"no"}`},
		{model.Command{Action: model.ActionResult, Call: "c3", Text: "down", IsError: true}, `{"type":"user.custom_tool_result","content":[{"type":"text","text":"down"}],"custom_tool_use_id":"c3","is_error":true}`},
		{model.Command{Action: model.ActionSend}, `{"type":"user.message","content":[{"type":"text","text":"Please continue."}]}`},
	} {
		tt.cmd.Session = key("s")
		receipt, err := board.Do(t.Context(), tt.cmd)
		if posts := host.Requests(http.MethodPost); err != nil || receipt.Event == "" || len(posts) != i+1 || posts[i].Body != `{"events":[`+tt.want+`]}` {
			t.Fatalf("%s: %v, %+v", tt.cmd.Action, err, posts)
		}
	}
}

func TestOnlyACallThatAsksTakesAVerdict(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", "call worker bash allow make", "custom custom lookup", "call early bash allow ls", "idle requires_action worker custom")
	board := watch(t, host.URL)
	board.is("s", model.NeedsAction)
	for call, want := range map[string]string{"worker": "waits for a worker", "custom": "waits for a result", "early": "not waiting on"} {
		wantError(t, board.do(model.ActionAllow, "s", call), want)
		wantError(t, board.do(model.ActionDeny, "s", call), want)
	}
	if posts := host.Requests(http.MethodPost); len(posts) > 0 {
		t.Errorf("%+v", posts)
	}
}

func TestAnAnswerToAnotherInputIsNotSent(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", "call c bash ask rm -rf x", "idle requires_action c")
	board := watch(t, host.URL)
	board.is("s", model.NeedsAction)
	cmd := model.Command{Action: model.ActionAllow, Session: key("s"), Call: "c", Seen: model.Seen{Tool: "bash", Input: `{"command":"make"}`}}
	_, err := board.Do(t.Context(), cmd)
	wantError(t, err, "has changed")
	if posts := host.Requests(http.MethodPost); len(posts) > 0 {
		t.Errorf("%+v", posts)
	}
}

func TestARefusedAnswerLeavesTheCallWaiting(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", waits...)
	board := watch(t, host.URL)
	board.is("s", model.NeedsAction)
	host.Intercept(refusing(http.StatusBadRequest, isPost))
	wantError(t, board.do(model.ActionAllow, "s", "c1"), "HTTP 400: on purpose")
	if row := board.is("s", model.NeedsAction); len(row.Sent) > 0 || len(host.Requests(http.MethodPost)) != 1 {
		t.Errorf("%+v", row)
	}
	host.Intercept(nil)
	testkit.Must(t, board.do(model.ActionAllow, "s", "c1"))
}

func TestRefusalsOfThePlatformAreReported(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("waiting", "", waits...)
	host.Add("capped", "", "usage 120 100", "idle budget_reached")
	host.Add("archived", "").Archive()
	board := watch(t, host.URL)
	for id, want := range map[string]string{"waiting": "cannot take a message", "capped": "cannot take a message", "archived": "is archived"} {
		board.until(id, func(r *model.Row) bool { return !r.Unread })
		wantError(t, board.do(model.ActionSend, id, ""), want)
	}
	_, err := board.Do(t.Context(), model.Command{Action: model.ActionBudget, Session: key("capped"), Cap: model.Cap{Cents: 110, Set: true}})
	wantError(t, err, "budget_not_raised")
}

// loseReplies passes each POST on to the host, and then cuts the connection.
func loseReplies(host *hostmock.Host, also hostmock.Interceptor) {
	host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if !isPost(r) || r.Header.Get("Passed-On") != "" {
			return also != nil && also(w, r)
		}
		again, _ := http.NewRequest(r.Method, host.URL+r.URL.Path, r.Body)
		again.Header = r.Header.Clone()
		again.Header.Set("Passed-On", "yes")
		if resp, err := http.DefaultClient.Do(again); err == nil {
			_, _ = io.Copy(io.Discard, resp.Body)
			resp.Body.Close()
		}
		panic(http.ErrAbortHandler)
	})
}

func TestALostReplyIsSettledByTheHistory(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", waits...), watch(t, host.URL)
	board.is("s", model.NeedsAction)
	loseReplies(host, nil)
	testkit.Must(t, board.do(model.ActionAllow, "s", "c1"))
	testkit.Must(t, board.do(model.ActionSend, "s", ""))
	if got := s.Verdicts("c1"); len(got) != 1 || strings.Count(string(bytes.Join(s.History(), nil)), "Please continue") != 1 {
		t.Errorf("verdicts %v in %s", got, bytes.Join(s.History(), nil))
	}
}

func TestAfterAnUnclearSendNothingIsSentUntilTheHistoryIsRead(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", waits...), watch(t, host.URL)
	board.live("s")
	loseReplies(host, refusing(http.StatusInternalServerError, func(r *http.Request) bool { return isHistory(r) || isStream(r) }))
	s.CloseStreams()
	wantError(t, board.do(model.ActionAllow, "s", "c1"), "outage")
	wantError(t, board.do(model.ActionDeny, "s", "c1"), "may have arrived")
	host.Intercept(nil)
	if err := board.do(model.ActionDeny, "s", "c1"); !errors.Is(err, model.ErrAnsweredElsewhere) || len(s.Verdicts("c1")) != 1 {
		t.Errorf("%v, with the verdicts %v", err, s.Verdicts("c1"))
	}
}

func TestTwoBoardsAnsweringOneCallShowTheVerdictThatCounted(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := host.Add("s", "", waits...)
	boards := map[model.Action]*rig{model.ActionAllow: watch(t, host.URL), model.ActionDeny: watch(t, host.URL)}
	var both, done sync.WaitGroup
	both.Add(2)
	host.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if isPost(r) {
			both.Done()
			both.Wait()
		}
		return false
	})
	var elsewhere atomic.Int32
	for action, board := range boards {
		board.is("s", model.NeedsAction)
		done.Go(func() {
			if errors.Is(board.do(action, "s", "c1"), model.ErrAnsweredElsewhere) {
				elsewhere.Add(1)
			}
		})
	}
	done.Wait()
	for _, board := range boards {
		if outcome, _ := board.is("s", model.Running).Outcome("c1"); string(outcome.Verdict) != s.Verdicts("c1")[0] || elsewhere.Load() != 1 {
			t.Errorf("shows %q of %v; %d were told", outcome.Verdict, s.Verdicts("c1"), elsewhere.Load())
		}
	}
}

func TestOneBoardSendsOneAnswerHoweverOftenItIsAsked(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", waits...), watch(t, host.URL)
	board.is("s", model.NeedsAction)
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() { _ = board.do(model.ActionAllow, "s", "c1") })
	}
	all.Wait()
	if len(s.Verdicts("c1")) != 1 {
		t.Errorf("%v", s.Verdicts("c1"))
	}
}

func TestEndInterruptsAndThenArchivesUntilItIsTaken(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", "running")
	board := watch(t, host.URL)
	board.live("s")
	var archives atomic.Int32
	host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		tooSoon := strings.HasSuffix(r.URL.Path, "/archive") && archives.Add(1) < 3
		if tooSoon {
			hostmock.Refuse(w, http.StatusBadRequest, "still running")
		}
		return tooSoon
	})
	testkit.Must(t, board.do(model.ActionEnd, "s", ""))
	if posts := host.Requests(http.MethodPost); len(posts) != 4 || !strings.Contains(posts[0].Body, "user.interrupt") {
		t.Errorf("%+v", posts)
	}
	board.is("s", model.Terminated)
	testkit.Must(t, board.do(model.ActionDelete, "s", ""))
	board.until("s", func(r *model.Row) bool { return r.Reason == "deleted" })
}

func TestReadOnlyRefusesEveryWrite(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	host.Add("s", "", waits...)
	board := watch(t, host.URL, func(o *Options) { o.ReadOnly = true })
	board.is("s", model.NeedsAction)
	for _, action := range []model.Action{
		model.ActionAllow, model.ActionDeny, model.ActionResult, model.ActionSend, model.ActionPause,
		model.ActionEnd, model.ActionDelete, model.ActionBudget, model.ActionNew,
	} {
		if err := board.do(action, "s", "c1"); !errors.Is(err, model.ErrReadOnly) {
			t.Errorf("%s: %v", action, err)
		}
	}
	for _, r := range host.Requests("") {
		if r.Method != http.MethodGet {
			t.Errorf("%s %s", r.Method, r.Path)
		}
	}
}
