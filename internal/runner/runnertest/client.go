// Package runnertest is a small client for tests of the runner. It reads
// sessions over HTTP, and judges them with the board's own reducer.
package runnertest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// Client talks to one runner, and fails its test on anything unexpected.
type Client struct {
	T          testing.TB
	URL, Token string
}

// Request returns a request with the protocol's headers. A string is sent as it is, and any other body as JSON.
func (c Client) Request(method, path string, body any) *http.Request {
	c.T.Helper()
	var data []byte
	if text, ok := body.(string); ok {
		data = []byte(text)
	} else if body != nil {
		var err error
		data, err = json.Marshal(body)
		testkit.Must(c.T, err)
	}
	req, err := http.NewRequestWithContext(c.T.Context(), method, c.URL+path, bytes.NewReader(data))
	testkit.Must(c.T, err)
	req.Header.Set("Authorization", "Bearer "+c.Token)
	req.Header.Set("Anthropic-Version", "2026-10-21")
	req.Header.Set("Anthropic-Beta", "managed-agents-2026-04-01")
	return req
}

// Try sends a request, and returns the status and the body.
func Try(req *http.Request) (int, gjson.Result, error) {
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, gjson.Result{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return resp.StatusCode, gjson.ParseBytes(body), err
}

// Do sends a request that must succeed.
func (c Client) Do(method, path string, body any) gjson.Result {
	c.T.Helper()
	status, answer, err := Try(c.Request(method, path, body))
	if err != nil || status != http.StatusOK {
		c.T.Fatalf("%s %s: %d %s %v", method, path, status, answer.Raw, err)
	}
	return answer
}

// Refused sends a request that must fail with this status, and with these words in its message.
func (c Client) Refused(method, path string, body any, wantStatus int, words string) {
	c.T.Helper()
	status, answer, err := Try(c.Request(method, path, body))
	if err != nil || status != wantStatus || !strings.Contains(answer.Get("error.message").Str, words) ||
		answer.Get("type").Str != "error" || answer.Get("error.type").Str == "" || answer.Get("request_id").Str == "" {
		c.T.Errorf("%s %s: got %d %s %v; want %d about %q", method, path, status, answer.Raw, err, wantStatus, words)
	}
}

// Pages returns every entry of a list. The path must have a query.
func (c Client) Pages(path string) []gjson.Result {
	c.T.Helper()
	var all []gjson.Result
	for page := ""; ; {
		answer := c.Do(http.MethodGet, path+"&page="+url.QueryEscape(page), nil)
		all = append(all, answer.Get("data").Array()...)
		if page = answer.Get("next_page").Str; page == "" {
			return all
		}
	}
}

// New makes a session with a cap, or with none for zero.
func (c Client) New(limit model.Cents) Session {
	c.T.Helper()
	return c.Session(c.Do(http.MethodPost, "/v1/sessions", wire.CreateRequest{Budget: wire.Limit(limit)}).Get("id").Str)
}

// Session returns the session with this id.
func (c Client) Session(id string) Session { return Session{c, id, "/v1/sessions/" + id} }

// Session is one session on a runner.
type Session struct {
	Client
	ID, Path string
}

// Inputs returns the body that sends these inputs.
func Inputs(inputs ...wire.Input) wire.SendRequest { return wire.SendRequest{Events: inputs} }

// Verdict returns the input that answers a call.
func Verdict(call string, verdict model.Verdict, reason string) wire.Input {
	return wire.Input{Type: model.UserConfirmation, ToolUseID: call, Result: verdict, DenyMessage: reason}
}

// Send sends inputs, and returns the id of the first.
func (s Session) Send(inputs ...wire.Input) string {
	s.T.Helper()
	return s.Post("/events", Inputs(inputs...)).Get("data.0.id").Str
}

// Post posts to a route of the session.
func (s Session) Post(route string, body any) gjson.Result {
	s.T.Helper()
	return s.Do(http.MethodPost, s.Path+route, body)
}

// Say sends a message, and waits until the session stops in this state.
func (s Session) Say(text string, want model.State) model.Summary {
	s.T.Helper()
	s.Send(wire.Message(text))
	return s.Stops(want)
}

// Stops waits until the session is no longer busy, which must be in this state.
func (s Session) Stops(want model.State) model.Summary {
	s.T.Helper()
	sum := s.Until("it stops", func(sum model.Summary) bool { return !sum.State.Busy() })
	if sum.State != want {
		s.T.Fatalf("the session is %s (%s), want %s\n%s", sum.State, sum.Reason, want, s.Log())
	}
	return sum
}

// Reaches waits until the session is in this state.
func (s Session) Reaches(want model.State) model.Summary {
	s.T.Helper()
	return s.Until(string(want), func(sum model.Summary) bool { return sum.State == want })
}

// Pauses waits until the environment is paused.
func (s Session) Pauses() model.Summary {
	s.T.Helper()
	return s.Until("it pauses", func(sum model.Summary) bool { return sum.Environment.State == model.EnvironmentPaused })
}

// Until waits until the session's summary meets a condition.
func (s Session) Until(what string, met func(model.Summary) bool) (sum model.Summary) {
	s.T.Helper()
	if !testkit.Poll(func() bool { sum = s.Summary(); return met(sum) }) {
		s.T.Fatalf("gave up waiting until %s: the session is %s (%s)\n%s", what, sum.State, sum.Reason, s.Log())
	}
	return sum
}

// Object fetches the session object.
func (s Session) Object() model.Object {
	s.T.Helper()
	object, err := model.DecodeObject([]byte(s.Do(http.MethodGet, s.Path, nil).Raw))
	testkit.Must(s.T, err)
	return object
}

// Summary is what the board would make of the session now.
func (s Session) Summary() model.Summary {
	s.T.Helper()
	var reducer model.Session
	reducer.Observe(s.Object())
	for _, event := range s.Events() {
		reducer.Apply(event)
	}
	return reducer.Summary()
}

// Events returns the history, or the events of these types in it.
func (s Session) Events(types ...model.Type) []model.Event {
	s.T.Helper()
	var events []model.Event
	for _, raw := range s.Pages(s.Path + "/events?limit=1000") {
		event, err := model.Decode([]byte(raw.Raw))
		testkit.Must(s.T, err)
		if len(types) == 0 || slices.Contains(types, event.Type) {
			events = append(events, event)
		}
	}
	return events
}

// Texts returns the text of each event of a type.
func (s Session) Texts(of model.Type) []string {
	s.T.Helper()
	var texts []string
	for _, event := range s.Events(of) {
		texts = append(texts, event.Text())
	}
	return texts
}

// Last returns the text of the last event of a type, or "".
func (s Session) Last(of model.Type) string {
	s.T.Helper()
	texts := append([]string{""}, s.Texts(of)...)
	return texts[len(texts)-1]
}

// Log returns the history as JSON Lines.
func (s Session) Log() string {
	s.T.Helper()
	var log strings.Builder
	for _, event := range s.Events() {
		log.Write(event.Raw)
		log.WriteByte('\n')
	}
	return log.String()
}
