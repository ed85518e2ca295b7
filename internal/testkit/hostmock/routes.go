package hostmock

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/model"
)

func (h *Host) routes() http.Handler {
	mux := http.NewServeMux()
	session := func(pattern string, handle func(http.ResponseWriter, *http.Request, *Session)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			h.mu.Lock()
			s := h.byID[r.PathValue("id")]
			h.mu.Unlock()
			if s == nil {
				Refuse(w, http.StatusNotFound, "no such session")
				return
			}
			handle(w, r, s)
		})
	}
	change := func(pattern string, apply func(s *Session, body gjson.Result) (reply, refusal string)) {
		session(pattern, func(w http.ResponseWriter, r *http.Request, s *Session) {
			body, _ := io.ReadAll(r.Body)
			s.mu.Lock()
			defer s.mu.Unlock()
			if reply, refusal := apply(s, gjson.ParseBytes(body)); refusal != "" {
				Refuse(w, http.StatusBadRequest, refusal)
			} else {
				fmt.Fprint(w, cmp.Or(reply, s.describe()))
			}
		})
	}
	mux.HandleFunc("GET /v1/sessions", h.list)
	mux.HandleFunc("POST /v1/sessions", h.create)
	mux.HandleFunc("GET /v1/agents", fixed(`{"data":[{"id":"agent_1","name":"tester"},{"id":"agent_2","name":"reviewer"}]}`))
	mux.HandleFunc("GET /v1/environments", fixed(`{"data":[{"id":"env_1","name":"sandbox","config":{"type":"self_hosted"}}]}`))
	mux.HandleFunc("GET /v1/environments/env_1/work/stats", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"depth":1,"workers_polling":%d}`, h.Workers.Load())
	})
	session("GET /v1/sessions/{id}/events", h.history)
	session("GET /v1/sessions/{id}/events/stream", h.stream)
	session("GET /v1/sessions/{id}/threads", h.listThreads)
	session("GET /v1/sessions/{id}/threads/{thread}/events", h.threadHistory)
	mux.HandleFunc("GET /v1/files", h.listFiles)
	mux.HandleFunc("GET /v1/files/{file}/content", h.fileContent)
	session("DELETE /v1/sessions/{id}", func(w http.ResponseWriter, _ *http.Request, s *Session) {
		h.Remove(s)
		fmt.Fprintf(w, `{"id":%q,"type":"session_deleted"}`, s.ID)
	})
	change("GET /v1/sessions/{id}", func(*Session, gjson.Result) (string, string) { return "", "" })
	change("POST /v1/sessions/{id}", (*Session).update)
	change("POST /v1/sessions/{id}/archive", (*Session).archive)
	change("POST /v1/sessions/{id}/events", (*Session).input)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		h.mu.Lock()
		h.requests = append(h.requests, Request{r.Method, r.URL.EscapedPath(), r.URL.RawQuery, string(body), r.Header, time.Now()})
		intercept := h.intercept
		h.mu.Unlock()
		w.Header().Set("Date", h.now().UTC().Format(http.TimeFormat))
		switch {
		case intercept != nil && intercept(w, r):
		case r.Header.Get("Authorization") != "Bearer "+Key:
			Refuse(w, http.StatusUnauthorized, "invalid key")
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

func fixed(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

// page writes a page of n items. Its cursor is an index, which holds still as items are added.
func (h *Host) page(w http.ResponseWriter, r *http.Request, n int, newestFirst bool, item func(int) []byte) {
	size, _ := strconv.Atoi(r.FormValue("limit"))
	i, step := 0, 1
	if newestFirst {
		i, step = n-1, -1
	}
	if at, err := strconv.Atoi(r.FormValue("page")); err == nil {
		i = at
	}
	var items [][]byte
	for ; i >= 0 && i < n && len(items) < min(cmp.Or(size, 20), h.PageSize); i += step {
		if data := item(i); data != nil {
			items = append(items, data)
		}
	}
	next := "null"
	if i >= 0 && i < n {
		next = fmt.Sprintf(`"%d"`, i)
	}
	fmt.Fprintf(w, `{"data":[%s],"next_page":%s}`, bytes.Join(items, []byte(",")), next)
}

func (h *Host) list(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	sessions := slices.Clip(h.sessions)
	h.mu.Unlock()
	statuses, withArchived := r.URL.Query()["statuses[]"], r.FormValue("include_archived") == "true"
	h.page(w, r, len(sessions), true, func(i int) []byte {
		s := sessions[i]
		s.mu.Lock()
		defer s.mu.Unlock()
		filteredOut := len(statuses) > 0 && !slices.Contains(statuses, string(s.status()))
		if filteredOut || s.archived && !withArchived {
			return nil
		}
		return []byte(s.describe())
	})
}

func (h *Host) history(w http.ResponseWriter, r *http.Request, s *Session) {
	count, event := s.visibleHistory()
	h.page(w, r, count, r.FormValue("order") == "desc", event)
}

func (h *Host) stream(w http.ResponseWriter, r *http.Request, s *Session) {
	st := &stream{pending: []byte(": connected\n\n"), wake: make(chan struct{}, 1)}
	s.mu.Lock()
	s.streams[st] = true
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.streams, st)
	}()
	w.Header().Set("Content-Type", "text/event-stream")
	life, heartbeat := time.After(cmp.Or(h.StreamLife, 24*time.Hour)), time.NewTicker(cmp.Or(h.Heartbeat, 30*time.Second))
	defer heartbeat.Stop()
	for beat := ""; ; {
		s.mu.Lock()
		st.pending = append(st.pending, beat...)
		pending, closed := st.pending, st.closed
		st.pending, beat = nil, ""
		s.mu.Unlock()
		if _, err := w.Write(pending); err != nil || http.NewResponseController(w).Flush() != nil || closed {
			return
		}
		select {
		case <-st.wake:
		case <-heartbeat.C:
			beat = ":keepalive\n\n"
		case <-life:
			return
		case <-r.Context().Done():
			return
		}
	}
}

func (h *Host) create(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	body := gjson.ParseBytes(raw)
	if body.Get("agent").Str == "" || body.Get("environment_id").Str == "" {
		Refuse(w, http.StatusBadRequest, "agent and environment_id are required")
		return
	}
	s := h.Add(fmt.Sprintf("sesn_made%d", len(h.Requests(http.MethodPost))), body.Get("title").Str, "running", "message "+body.Get("initial_events.0.content.0.text").Str)
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprint(w, s.describe())
}

func (s *Session) update(body gjson.Result) (reply, refusal string) {
	before, limit := s.reducer.Summary(), body.Get("budget.max_list_cost.amount")
	if limit.Exists() && model.Cents(limit.Int()) <= before.Cost.Cents {
		return "", "budget_not_raised"
	}
	s.emit("cap " + cmp.Or(limit.Str, "none"))
	if before.State == model.BudgetReached {
		s.emit("running")
	}
	return "", ""
}

func (s *Session) archive(gjson.Result) (reply, refusal string) {
	if s.reducer.Summary().OpenRuns > 0 {
		return "", "workflow_run_open"
	}
	if s.reducer.Summary().Status == model.StatusRunning {
		return "", "the session is running"
	}
	s.archived = true
	s.emit("terminated")
	return "", ""
}

func (s *Session) input(body gjson.Result) (reply, refusal string) {
	e, sum := body.Get("events.0"), s.reducer.Summary()
	call, kind := cmp.Or(e.Get("tool_use_id").Str, e.Get("custom_tool_use_id").Str), model.Type(e.Get("type").Str)
	if call != "" {
		s.verdicts[call] = append(s.verdicts[call], e.Get("result").Str)
	}
	_, pending := sum.Awaited(call)
	switch {
	case s.archived:
		return "", "the session is archived"
	case call != "" && !pending:
		return "", "that call is not pending"
	case kind == model.UserMessage && (len(sum.Waiting) > 0 || sum.State == model.BudgetReached):
		return "", "the session cannot take a message now"
	}
	echo := s.emit(string(kind) + " " + e.Raw)
	switch {
	case kind != model.UserInterrupt && len(sum.Waiting) <= 1:
		s.emit("running")
	case kind == model.UserInterrupt && sum.OpenRuns == 0 && (sum.State.Busy() || len(sum.Waiting) > 0):
		s.emit("idle end_turn")
	}
	return fmt.Sprintf(`{"data":[%s]}`, echo), ""
}
