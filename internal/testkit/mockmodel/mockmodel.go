// Package mockmodel is a scripted model for real agents to talk to. It speaks the Messages API
// (Claude Code, opencode), the Responses API (Codex) and Gemini's.
//
// A user's message that holds "play NAME" starts the script of that name. Each request then gets
// the script's next reply, which is found by counting how often the model has spoken since. So a
// script goes on correctly in a conversation that was resumed, by another process of either side.
package mockmodel

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// What every reply costs.
const (
	InputTokens  = 100
	CachedTokens = 1000
	OutputTokens = 20
)

// Reply is what the model answers to one request.
type Reply struct {
	Text  string `json:"text,omitempty"`
	Calls []Call `json:"calls,omitempty"`
	// Gap is a pause after each block. With one, Claude Code asks about a call before it has logged it.
	Gap time.Duration `json:"gap_ns,omitempty"`
	// Hold keeps the reply back until it is closed.
	Hold <-chan struct{} `json:"-"`
	// Status is an HTTP error to answer with: the first Failures times, or always where that is zero.
	Status   int `json:"status,omitempty"`
	Failures int `json:"failures,omitempty"`
}

// Call is one use of a tool. An input that is a JSON string makes it a free-form call of the Responses API.
type Call struct {
	Name      string          `json:"name"`
	Namespace string          `json:"namespace,omitempty"`
	Input     json.RawMessage `json:"input"`
}

// Use returns a reply with one call.
func Use(tool string, input any) Reply { return Reply{Calls: []Call{NewCall(tool, input)}} }

// NewCall returns a call whose input is the JSON of a value.
func NewCall(tool string, input any) Call {
	encoded, err := json.Marshal(input)
	if err != nil {
		panic(err)
	}
	return Call{Name: tool, Input: encoded}
}

// Request is one request that the model got.
type Request struct {
	// Script is empty for a request outside any script, such as one for a title.
	Script string `json:"script"`
	Step   int    `json:"step"`
	Body   string `json:"body"`
	// Answered is set once the whole reply went out, which is when its tokens count.
	Answered bool `json:"answered"`
}

// Model is an http.Handler. The zero value has no scripts, and says "Hello." to everything.
type Model struct {
	mu       sync.Mutex
	scripts  map[string][]Reply
	requests []Request
}

// Script adds a script, and returns the message that starts it.
func (m *Model) Script(name string, replies ...Reply) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scripts == nil {
		m.scripts = map[string][]Reply{}
	}
	m.scripts[name] = replies
	return "play " + name
}

// Requests returns the requests so far, or those of the named scripts.
func (m *Model) Requests(scripts ...string) []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.requests), func(r Request) bool {
		return len(scripts) > 0 && !slices.Contains(scripts, r.Script)
	})
}

// Answered counts the whole replies that went out, for all requests or for those of the named scripts.
func (m *Model) Answered(scripts ...string) int64 {
	var count int64
	for _, request := range m.Requests(scripts...) {
		if request.Answered {
			count++
		}
	}
	return count
}

// api is one maker's form of a request and a reply.
type api interface {
	// read returns the conversation. It is empty for a side request, which offers no tools.
	read(body []byte) []message
	write(out *stream, body []byte, reply Reply)
}

func apiAt(path string) api {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return messagesAPI{}
	case strings.HasSuffix(path, "/responses"):
		return responsesAPI{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return geminiAPI{}
	}
	return nil
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	form := apiAt(r.URL.Path)
	if err != nil || form == nil || r.Method != http.MethodPost {
		fail(w, http.StatusNotFound)
		return
	}
	number, reply := m.take(form.read(body), body)
	if reply.Hold != nil {
		select {
		case <-reply.Hold:
		case <-r.Context().Done():
			return
		}
	}
	if reply.Status != 0 {
		fail(w, reply.Status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	// The count must be right by the time that the agent has the reply's end.
	form.write(&stream{to: w, gap: reply.Gap, beforeEnd: func() { m.countAnswer(number) }}, body, reply)
}

// take records a request, and returns its number and its reply.
func (m *Model) take(conversation []message, body []byte) (int, Reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	request := Request{Body: string(body)}
	request.Script, request.Step = placeIn(conversation, m.scripts)
	reply := Reply{Text: "Hello."}
	switch script := m.scripts[request.Script]; {
	case request.Step < len(script):
		reply = script[request.Step]
	case request.Script != "":
		reply = Reply{Text: "Done."}
	}
	if reply.Failures > 0 && m.timesAsked(request) >= reply.Failures {
		reply.Status = 0
	}
	m.requests = append(m.requests, request)
	return len(m.requests) - 1, reply
}

func (m *Model) timesAsked(request Request) int {
	times := 0
	for _, earlier := range m.requests {
		if earlier.Script == request.Script && earlier.Step == request.Step {
			times++
		}
	}
	return times
}

func (m *Model) countAnswer(number int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests[number].Answered = true
}

// FailureText is the message of every scripted error.
const FailureText = "the mock model failed on purpose"

func fail(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, `{"type":"error","error":{"type":"invalid_request_error","message":"`+FailureText+`"}}`)
}
