// Package client makes the HTTP requests of the session protocol to one source,
// within its request budget.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"blaiseboard/internal/protocol/jsonsplit"
)

const (
	// DefaultStall is two missed heartbeats and a margin.
	DefaultStall  = 75 * time.Second
	replyTimeout  = 30 * time.Second
	maxRetryAfter = 15 * time.Minute
	// patience is the longest that the operator is kept waiting on a retry-after.
	patience     = 10 * time.Second
	lowRemaining = 50
)

// Config describes a source.
type Config struct {
	URL string
	Key string
	// FetchKey, if set, gets the key, and gets it again after a 401.
	FetchKey func(context.Context) (string, error)
	// KeyName says where the key comes from, for messages.
	KeyName   string
	OAuth     bool
	Workspace string
	// Rate is the most requests in a minute, or 0 for no limit.
	Rate  int
	Stall time.Duration
	// Held, if set, hears of a retry-after that is long enough to be noticed.
	Held func(time.Duration)
}

// Client talks to one source. It is safe for concurrent use.
type Client struct {
	base, host string
	keyName    string
	key        *credential
	headers    http.Header
	stall      time.Duration
	held       func(time.Duration)
	gate       *gate
	http       *http.Client
}

// New checks the address and returns a client. It sends nothing.
func New(cfg Config) (*Client, error) {
	u, err := url.Parse(strings.TrimSpace(cfg.URL))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, failure(WrongAddress, "wrong address: %q is not like http://127.0.0.1:7420", cfg.URL)
	}
	if u.User != nil || u.RawQuery != "" {
		return nil, failure(WrongAddress, "wrong address: give %s with no user, password or query", u.Host)
	}
	headers := http.Header{"Anthropic-Version": {"2026-10-21"}, "User-Agent": {"blaiseboard"}}
	headers.Set("Anthropic-Beta", "managed-agents-2026-04-01")
	if cfg.OAuth {
		headers.Set("Anthropic-Beta", headers.Get("Anthropic-Beta")+",oauth-2025-04-20")
	}
	if cfg.Workspace != "" {
		headers.Set("Anthropic-Workspace-Id", cfg.Workspace)
	}
	return &Client{
		base: u.Scheme + "://" + u.Host + strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/v1"),
		host: u.Host, keyName: cmp.Or(cfg.KeyName, "the key"), headers: headers,
		key:   &credential{value: strings.TrimSpace(cfg.Key), fetch: cfg.FetchKey},
		stall: cmp.Or(cfg.Stall, DefaultStall), held: cfg.Held, gate: newGate(cfg.Rate),
		http: &http.Client{
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
				ForceAttemptHTTP2:   true,
				HTTP2:               &http.HTTP2Config{SendPingTimeout: replyTimeout},
				MaxIdleConnsPerHost: maxInFlight,
				IdleConnTimeout:     time.Minute,
			},
		},
	}, nil
}

// Used counts the requests of the last minute.
func (c *Client) Used() int { return c.gate.used() }

// Key returns the key in use, so that a recording can leave it out.
func (c *Client) Key() string { return c.key.current() }

// CloseIdle drops the connections that are not in use.
func (c *Client) CloseIdle() { c.http.CloseIdleConnections() }

// SessionPath is a session's route. The id is data, so it is escaped.
func SessionPath(id, rest string) string {
	escaped := url.PathEscape(id)
	if strings.Trim(id, ".") == "" {
		escaped = strings.Repeat("%2E", len(id))
	}
	return "/v1/sessions/" + escaped + rest
}

// Request is one call of a route.
type Request struct {
	Turn   Turn
	Method string
	Path   string
	Query  url.Values
	// Body is sent as JSON unless it is nil.
	Body   any
	accept string
}

// Call makes a request and returns the reply. It repeats only a request that
// the source turned away unread.
func (c *Client) Call(ctx context.Context, req Request) ([]byte, error) {
	resp, err := c.open(ctx, req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, jsonsplit.Limit))
	if err != nil {
		return nil, c.transportError(err)
	}
	if trimmed := bytes.TrimSpace(body); len(trimmed) > 0 && trimmed[0] != '{' {
		// Something in between may have answered for a source that did take the request.
		return nil, failure(Outage, "outage: the reply from %s is not JSON", c.host)
	}
	return body, nil
}

func (c *Client) open(ctx context.Context, req Request) (*http.Response, error) {
	for attempt := 0; ; attempt++ {
		key, err := c.key.get(ctx)
		if err != nil {
			return nil, failure(BadKey, "bad key: %v", err)
		}
		resp, err := c.send(ctx, req, key)
		if err != nil {
			return nil, err
		}
		c.heed(resp)
		if resp.StatusCode/100 == 2 {
			return resp, nil
		}
		failed := c.statusError(resp, key)
		resp.Body.Close()
		renewed := resp.StatusCode == http.StatusUnauthorized && attempt == 0 && c.key.renew(ctx, key)
		if !renewed && (failed.Kind != Throttled || req.Turn.Priority != Operator || attempt >= 2) {
			return nil, failed
		}
	}
}

func (c *Client) send(ctx context.Context, req Request, key string) (*http.Response, error) {
	if wait := c.gate.closedFor(); req.Turn.Priority == Operator && wait > patience {
		return nil, failure(Throttled, "rate limited by %s: try again in %s", c.host, wait.Round(time.Second))
	}
	out, err := c.build(req, key)
	if err != nil {
		return nil, err
	}
	if err := c.gate.enter(ctx, req.Turn); err != nil {
		return nil, failure(Unreachable, "not sent: %v", err)
	}
	defer c.gate.leave()
	ctx, watch := watchForStall(ctx, min(replyTimeout, c.stall), c.stall)
	resp, err := c.http.Do(out.WithContext(ctx))
	if err != nil {
		defer watch.stop()
		return nil, c.transportError(cmp.Or(context.Cause(ctx), err))
	}
	resp.Body = watch.over(resp.Body)
	return resp, nil
}

func (c *Client) build(req Request, key string) (*http.Request, error) {
	var body io.Reader
	if req.Body != nil {
		data, err := json.Marshal(req.Body)
		if err != nil {
			return nil, failure(Refused, "not sent: %v", err)
		}
		body = bytes.NewReader(data)
	}
	address := c.base + req.Path
	if len(req.Query) > 0 {
		address += "?" + req.Query.Encode()
	}
	out, err := http.NewRequest(cmp.Or(req.Method, http.MethodGet), address, body)
	if err != nil {
		return nil, failure(WrongAddress, "wrong address: %v", err)
	}
	out.Header = c.headers.Clone()
	out.Header.Set("Accept", cmp.Or(req.accept, "application/json"))
	if key != "" {
		out.Header.Set("Authorization", "Bearer "+key)
	}
	if body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	return out, nil
}

// heed slows down as the source asks.
func (c *Client) heed(resp *http.Response) {
	if left, err := strconv.Atoi(resp.Header.Get("Anthropic-Ratelimit-Requests-Remaining")); err == nil && left < lowRemaining {
		c.gate.holdBackground(2 * time.Second * time.Duration(lowRemaining-max(left, 0)) / lowRemaining)
	}
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode < 500 {
		return
	}
	after := resp.Header.Get("Retry-After")
	if wait, err := time.ParseDuration(after + "s"); err == nil {
		c.hold(wait)
	} else if at, err := http.ParseTime(after); err == nil {
		c.hold(time.Until(at))
	} else if resp.StatusCode == http.StatusTooManyRequests {
		c.gate.holdAll(time.Second)
	}
}

func (c *Client) hold(wait time.Duration) {
	wait = min(wait, maxRetryAfter)
	if c.gate.holdAll(wait); wait > patience && c.held != nil {
		c.held(wait)
	}
}
