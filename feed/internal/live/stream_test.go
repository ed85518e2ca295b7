package live

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestRealCapturesServedOverHTTP(t *testing.T) {
	t.Parallel()
	for _, capture := range wiretest.Captures(t) {
		host := hostmock.Start(t)
		s := host.Add("s", "")
		s.Freeze(`{"id":"s","status":"idle"}`)
		content := testkit.Read(t, capture.File)
		isJSON := strings.HasSuffix(capture.File, ".json")
		host.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if isJSON && isHistory(r) {
				fmt.Fprintf(w, `{"data":%s}`, content)
			}
			return isJSON && isHistory(r)
		})
		board := watch(t, host.URL)
		board.live("s")
		if !isJSON {
			s.Send([]byte(content))
		}
		board.until("s", func(r *model.Row) bool { return r.Events == capture.Events && r.Link.Current() })
		row := board.rows["s"]
		if string(row.State) != capture.State || row.Cost.Known != (capture.Cost >= 0) || int(row.Cap.Cents) != max(capture.Cap, 0) {
			t.Errorf("%s: %+v", capture.File, row)
		}
	}
}

func TestFramesArriveWhateverTheirNameAndLineEnds(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", ""), watch(t, host.URL)
	board.live("s")
	raw := func(n int) []byte { return wiretest.Event(n, "says hi").Raw }
	s.Send(fmt.Appendf(nil, ":keepalive\n\nevent: message\ndata: %s\n\nevent: agent.message\ndata: %s\n\ndata: %s\n\nevent: ping\ndata: {}\n\n", raw(1), raw(2), raw(3)))
	s.Send(fmt.Appendf(nil, "data:%s\r\n\r\ndata: %s\r\rid: 7\ndata: {\ndata: %s\n\n", raw(4), raw(5), raw(6)[1:]))
	// These are not in the history, so a read of it could bring the next event ahead of them.
	board.until("s", func(r *model.Row) bool { return r.Events >= 6 })
	s.Emit("idle end_turn")
	if row := board.is("s", model.Finished); row.Events != 7 || count(host, "/stream") != 1 {
		t.Errorf("%d events over %d streams", row.Events, count(host, "/stream"))
	}
}

func TestAnIdleInMidTurnDoesNotEndTheStream(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", "running"), watch(t, host.URL)
	board.live("s")
	s.Emit("idle end_turn")
	board.is("s", model.Finished)
	s.Emit(waits...)
	board.is("s", model.NeedsAction)
	if count(host, "/stream") != 1 {
		t.Error("the stream was opened again")
	}
}

func TestACleanCloseIsNoEnding(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", waits...), watch(t, host.URL)
	for round := 1; round <= 3; round++ {
		board.live("s")
		reads := count(host, "/events")
		s.CloseStreams()
		wiretest.Eventually(t, func() string {
			return wiretest.Unless(s.Streams() == 1 && count(host, "/events") > reads, "no reconnect")
		})
	}
	if row := board.live("s"); row.State != model.NeedsAction || row.Events != 3 {
		t.Errorf("%+v", row)
	}
}

func TestWhatHappenedWhileTheStreamWasDownIsRead(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", "running", "idle end_turn"), watch(t, host.URL)
	board.live("s")
	host.Stop()
	row := board.until("s", func(r *model.Row) bool { return r.Link.State == model.Stale })
	if row.Link.Since.IsZero() || row.Link.Problem == "" {
		t.Errorf("a stale row needs its age and its cause: %+v", row.Link)
	}
	s.Emit(waits...)
	host.Resume()
	board.is("s", model.NeedsAction)
}

func TestAFrameCutShortIsNeverUsed(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", "running"), watch(t, host.URL)
	board.live("s")
	// Its JSON is whole, and only the frame's end is missing.
	s.Send(fmt.Appendf(nil, "data: %s\n", wiretest.Event(9, "idle end_turn").Raw))
	s.CloseStreams()
	wiretest.Eventually(t, func() string { return wiretest.Unless(s.Streams() == 1, "no reconnect") })
	s.Emit("says more")
	if row := board.until("s", func(r *model.Row) bool { return r.Events >= 2 && r.Link.Current() }); row.State != model.Running || row.Events != 2 {
		t.Errorf("%+v", row)
	}
}

func TestASilentStreamIsReplaced(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := host.Add("s", "", "running")
	s.Freeze("")
	board := watch(t, host.URL, func(o *Options) { o.pace.stall = 300 * time.Millisecond })
	board.live("s")
	s.Store(wiretest.Raw("late", time.Now(), "idle end_turn"))
	board.is("s", model.Finished)
}

func TestAnErrorFrameIsAReasonToReconnect(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", "running"), watch(t, host.URL)
	board.live("s")
	s.Send([]byte("event: error\ndata: {\"type\":\"error\",\"error\":{\"message\":\"overloaded\"}}\n\n"))
	wiretest.Eventually(t, func() string { return wiretest.Unless(count(host, "/stream") == 2, "no reconnect") })
	if row := board.live("s"); row.Events != 1 {
		t.Errorf("the error became an event: %+v", row)
	}
}

func TestAfterASleepNothingIsTrusted(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := host.Add("s", "", "idle end_turn")
	s.Freeze("")
	var jump atomic.Int64
	board := watch(t, host.URL, func(o *Options) {
		o.pace.wall = func() time.Time { return time.Now().Round(0).Add(time.Duration(jump.Load())) }
	})
	board.live("s")
	s.Store(wiretest.Raw("missed", time.Now(), "running"))
	jump.Store(int64(time.Hour))
	board.is("s", model.Running)
}

func TestPreviewsShowUntilTheMessageReplacesThem(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s, board := host.Add("s", "", "running"), watch(t, host.URL)
	board.live("s")
	for _, closer := range []string{"says Hello there id=m", "span.model_request_end"} {
		s.Send(framed([]byte(`{"type":"event_start","event":{"id":"m","type":"agent.message"}}`)))
		for _, text := range []string{"Hello", " there"} {
			s.Send(framed(fmt.Appendf(nil, `{"type":"event_delta","event_id":"m","delta":{"content":{"text":%q}}}`, text)))
		}
		before := board.until("s", func(r *model.Row) bool { return r.Preview == "Hello there" }).Events
		s.Emit(closer)
		if row := board.until("s", func(r *model.Row) bool { return r.Preview == "" }); row.Events != before+1 {
			t.Errorf("previews were counted: %d events", row.Events)
		}
	}
}

func bigResult(id string, size int) []byte {
	return fmt.Appendf(nil, `{"content":[{"text":"%s"}],"id":%q,"processed_at":"2026-11-02T09:00:00Z","type":"agent.tool_result"}`, strings.Repeat("x", size), id)
}

func TestAnEventOf32MiBArrivesWhole(t *testing.T) {
	t.Parallel()
	host := hostmock.Start(t)
	s := host.Add("s", "", "running")
	s.Store(bigResult("stored", 32<<20))
	board := watch(t, host.URL)
	board.live("s")
	s.Send(framed(bigResult("streamed", 32<<20)))
	board.until("s", func(r *model.Row) bool { return r.Events == 3 })
	for log, i := board.Log(key("s")), 1; i < 3; i++ {
		if e := log.Event(i); e.Type != model.AgentToolResult || len(e.Raw) <= 32<<20 {
			t.Errorf("event %d is a %s of %d bytes", i, e.Type, len(e.Raw))
		}
	}
}

func TestAnUnreadableEventShowsAsSuchAndAllowsNothing(t *testing.T) {
	t.Parallel()
	for name, raw := range map[string][]byte{
		"too large": bigResult("c1", 35<<20), "malformed": []byte(`{"id":"c1","type":"agent.tool_use","input":{"command":oops}}`),
		"too deep": []byte(`{"id":"c1","type":"agent.tool_use","input":` + strings.Repeat("[", 600) + strings.Repeat("]", 600) + "}"),
	} {
		t.Run(name, func(t *testing.T) {
			host := hostmock.Start(t)
			s, board := host.Add("s", "", "running"), watch(t, host.URL)
			board.live("s")
			s.Store(raw)
			s.Send(framed(raw))
			s.Emit("idle requires_action c1")
			row := board.is("s", model.NeedsAction)
			if e := board.Log(key("s")).Event(1); e.Type != model.Unreadable || row.Events != 3 || len(row.Warnings) != 1 || count(host, "/stream") != 1 {
				t.Errorf("event 2 is %s; %d streams; %+v", e.Type, count(host, "/stream"), row)
			}
			wantError(t, board.do(model.ActionAllow, "s", "c1"), "has not been seen")
			testkit.Must(t, board.do(model.ActionDeny, "s", "c1"))
		})
	}
}
