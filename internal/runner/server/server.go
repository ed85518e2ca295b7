// Package server serves a runner's sessions over HTTP and SSE.
package server

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"time"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner"
	"blaiseboard/internal/runner/intake"
	"blaiseboard/internal/runner/store"
)

const (
	// MaxBodyBytes bounds a request's body.
	MaxBodyBytes = 8 << 20
	// requestTimeout bounds how long a client may take to send a body, or to accept a write.
	requestTimeout   = time.Minute
	defaultHeartbeat = 15 * time.Second
	beta             = "managed-agents-2026-04-01"
)

// Config describes a server. Runner and Token are required.
type Config struct {
	Runner    *runner.Runner
	Token     string
	Heartbeat time.Duration
	Log       *slog.Logger
	// Connections is how many the listener lets in at once, of which Streams may be streams. Zero is no limit.
	Connections, Streams int
}

type server struct {
	runner    *runner.Runner
	token     [sha256.Size]byte
	heartbeat time.Duration
	log       *slog.Logger
	routes    *http.ServeMux
	room      *room
	// closing ends the streams, which would otherwise keep a shutdown waiting.
	closing context.Context
}

// New returns an HTTP server for a runner.
func New(config Config) *http.Server {
	closing, endStreams := context.WithCancel(context.Background())
	s := &server{
		runner: config.Runner, token: sha256.Sum256([]byte(config.Token)), heartbeat: cmp.Or(config.Heartbeat, defaultHeartbeat),
		log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)), routes: http.NewServeMux(), closing: closing,
		room: &room{maxConnections: config.Connections, maxStreams: config.Streams, atWork: config.Runner.Attends, seats: map[*seat]struct{}{}},
	}
	s.route()
	httpServer := &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn), ConnState: s.room.countConnection, ConnContext: withCaller,
	}
	httpServer.RegisterOnShutdown(endStreams)
	return httpServer
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Request-Id", ids.New("req"))
	w.Header().Set(wire.StoreHeader, s.runner.StoreID())
	s.log.Debug("request", "method", r.Method, "path", r.URL.Path, "from", r.RemoteAddr)
	if !s.room.mayKeepAlive() {
		w.Header().Set("Connection", "close")
	}
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(requestTimeout))
	}
	if err := cmp.Or(s.authenticate(r), s.checkStore(r), checkVersion(r)); err != nil {
		s.fail(w, r, err)
		return
	}
	s.routes.ServeHTTP(w, r)
}

// authenticate compares digests, so that not even the token's length shows in the time taken.
func (s *server) authenticate(r *http.Request) error {
	key := r.Header.Get("X-Api-Key")
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		key = rest
	}
	if digest := sha256.Sum256([]byte(key)); key == "" || subtle.ConstantTimeCompare(digest[:], s.token[:]) != 1 {
		return &wire.Error{Status: http.StatusUnauthorized, Type: "authentication_error", Message: "the runner's token is missing or wrong"}
	}
	return nil
}

func (s *server) checkStore(r *http.Request) error {
	if meant := r.Header.Get(wire.StoreHeader); meant != "" && meant != s.runner.StoreID() {
		return &wire.Error{Status: http.StatusMisdirectedRequest, Type: "invalid_request_error", Message: "another runner has this address now"}
	}
	return nil
}

func checkVersion(r *http.Request) error {
	switch {
	case !strings.HasPrefix(r.URL.Path, "/v1/"):
		return nil
	case r.Header.Get("Anthropic-Version") == "":
		return intake.Invalid("the anthropic-version header is required")
	case !strings.Contains(strings.Join(r.Header.Values("Anthropic-Beta"), ","), beta) && r.URL.Query().Get("beta") != "true":
		return intake.Invalid("this route needs the header anthropic-beta: %s", beta)
	}
	return nil
}

var idCharacters = regexp.MustCompile(`^[\w.-]*$`)

// isPossibleID keeps what cannot be an id from the store. An agent's holds its name, which may have dots and dashes.
func isPossibleID(text string) bool {
	const longest = 128
	return len(text) <= longest && idCharacters.MatchString(text)
}

// handle adds a route whose handler writes its own answer unless it fails.
func (s *server) handle(pattern string, handler func(http.ResponseWriter, *http.Request) error) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		err := store.ErrNotFound
		if isPossibleID(r.PathValue("id")) {
			err = handler(w, r)
		}
		if err != nil {
			s.fail(w, r, err)
		}
	})
}

// jsonRoute adds a route that answers with JSON.
func jsonRoute[T any](s *server, pattern string, handler func(*http.Request) (T, error)) {
	s.handle(pattern, func(w http.ResponseWriter, r *http.Request) error {
		value, err := handler(r)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, value)
	})
}

// jsonBodyRoute adds a route that takes JSON and answers with JSON.
func jsonBodyRoute[In, Out any](s *server, pattern string, handler func(ctx context.Context, id string, body In) (Out, error)) {
	jsonRequestRoute(s, pattern, func(r *http.Request, body In) (Out, error) { return handler(r.Context(), r.PathValue("id"), body) })
}

// jsonRequestRoute is jsonBodyRoute for a handler that needs to know who asks.
func jsonRequestRoute[In, Out any](s *server, pattern string, handler func(*http.Request, In) (Out, error)) {
	s.handle(pattern, func(w http.ResponseWriter, r *http.Request) error {
		var body In
		if err := readJSON(w, r, &body); err != nil {
			return err
		}
		value, err := handler(r, body)
		if err != nil {
			return err
		}
		return writeJSON(w, http.StatusOK, value)
	})
}

func readJSON(w http.ResponseWriter, r *http.Request, into any) error {
	tooLarge := &wire.Error{
		Status: http.StatusRequestEntityTooLarge, Type: "request_too_large",
		Message: fmt.Sprintf("the body is larger than the limit of %d MiB", MaxBodyBytes>>20),
	}
	if r.ContentLength > MaxBodyBytes {
		return tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if over := (*http.MaxBytesError)(nil); errors.As(err, &over) {
		return tooLarge
	}
	if err != nil {
		return intake.Invalid("cannot read the body: %v", err)
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	return intake.Decode(body, into)
}

func writeJSON(w http.ResponseWriter, status int, value any) error {
	body, err := wire.Encode(value)
	if err == nil {
		writeBody(w, status, body)
	}
	return err
}

func writeBody(w http.ResponseWriter, status int, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(requestTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // A client that left has nobody to tell.
}

func (s *server) fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, store.ErrNotFound) {
		err = intake.NotFound("there is no session %.64q", r.PathValue("id"))
	}
	var refusal *wire.Error
	if !errors.As(err, &refusal) {
		if r.Context().Err() == nil {
			s.log.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", err)
		}
		refusal = &wire.Error{Status: http.StatusServiceUnavailable, Type: "api_error", Message: "the runner's store failed: its log has the cause"}
		if errors.Is(err, store.ErrGone) {
			refusal.Message = err.Error()
		}
	}
	_ = writeJSON(w, refusal.Status, wire.ErrorBody{Type: "error", Error: refusal, RequestID: w.Header().Get("Request-Id")})
}
