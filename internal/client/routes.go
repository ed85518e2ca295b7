package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/jsonsplit"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// PageSize is the most items that a list gives at once.
const PageSize = "100"

// Filter narrows a list of sessions. A source may give more than was asked for.
type Filter struct {
	// Running keeps to the sessions that run, and Archived adds those that were archived.
	Running, Archived bool
	// Since is the earliest creation, by the source's clock.
	Since   time.Time
	AgentID string
}

// List gives the session objects.
func (c *Client) List(turn Turn, filter Filter) Pager {
	query := url.Values{"limit": {PageSize}}
	if filter.Running {
		query["statuses[]"] = []string{string(model.StatusRunning), string(model.StatusRescheduling)}
	}
	if filter.Archived {
		query.Set("include_archived", "true")
	}
	if !filter.Since.IsZero() {
		query.Set("created_at[gte]", filter.Since.UTC().Format(time.RFC3339))
	}
	if filter.AgentID != "" {
		query.Set("agent_id", filter.AgentID)
	}
	return c.Pages(Request{Turn: turn, Path: "/v1/sessions", Query: query})
}

// Get gives one session object.
func (c *Client) Get(ctx context.Context, turn Turn, id string) ([]byte, error) {
	return c.Call(ctx, Request{Turn: turn, Path: SessionPath(id, "")})
}

// Order is that of a history.
type Order string

// The orders.
const (
	OldestFirst Order = "asc"
	NewestFirst Order = "desc"
)

// History gives a session's events.
func (c *Client) History(turn Turn, id string, order Order, perPage int) Pager {
	query := url.Values{"limit": {strconv.Itoa(perPage)}, "order": {string(order)}}
	return c.Pages(Request{Turn: turn, Path: SessionPath(id, "/events"), Query: query})
}

// Send posts one event, and returns the id that the source gave it.
func (c *Client) Send(ctx context.Context, turn Turn, id string, e wire.Input) (string, error) {
	raw, err := c.Call(ctx, Request{Turn: turn, Method: http.MethodPost, Path: SessionPath(id, "/events"), Body: wire.SendRequest{Events: []wire.Input{e}}})
	return gjson.GetBytes(raw, "data.0.id").Str, err
}

// Lag is the longest that the source's history trails its list or its streams.
func (c *Client) Lag() time.Duration { return c.lag }

// Download makes a request whose reply is a file's content, and copies that to out.
func (c *Client) Download(ctx context.Context, req Request, out io.Writer) error {
	resp, err := c.open(ctx, req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if _, err := io.Copy(out, resp.Body); err != nil {
		return fmt.Errorf("the download from %s stopped short: %w", c.host, err)
	}
	return nil
}

// ConsoleLink is where the Console shows a session of the hosted service. Workspace and event may be empty.
func ConsoleLink(workspace, session, event string) string {
	link := "https://platform.claude.com/workspaces/" + url.QueryEscape(cmp.Or(workspace, "default")) + "/sessions/" + url.QueryEscape(session)
	if event != "" {
		link += "?event=" + url.QueryEscape(event)
	}
	return link
}

const (
	// maxEmptyPages ends a run of empty pages whose cursors never repeat.
	maxEmptyPages = 1000
	// maxSkipped is the largest oversized item that a page is read past.
	maxSkipped = 1 << 30
)

// ErrCursorLoop ends paging when a cursor comes round again. What was read is good, but may not be all.
var ErrCursorLoop = errors.New("its pages run in a circle")

// Pager reads the pages of one list.
type Pager interface {
	// Next reads one page. After a failure it reads the same page again, so each may see an item twice.
	Next(ctx context.Context, each jsonsplit.Item) error
	// Done reports whether the last page has been read.
	Done() bool
}

type pager struct {
	client *Client
	req    Request
	seen   map[string]bool
	empty  int
	done   bool
}

// Pages starts on the list that req asks for.
func (c *Client) Pages(req Request) Pager {
	query := url.Values{}
	maps.Copy(query, req.Query)
	req.Query = query
	return &pager{client: c, req: req, seen: map[string]bool{}}
}

// pageReaders are used again, as a large fleet reads thousands of short pages.
var pageReaders = sync.Pool{New: func() any { return jsonsplit.NewReader(nil, 16<<10) }}

func (p *pager) Done() bool { return p.done }

func (p *pager) Next(ctx context.Context, each jsonsplit.Item) error {
	resp, err := p.client.open(ctx, p.req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	reader := pageReaders.Get().(*jsonsplit.Reader)
	reader.Reset(resp.Body)
	defer func() {
		reader.Reset(nil)
		pageReaders.Put(reader)
	}()
	reader.SkipUpTo = maxSkipped
	items := 0
	next, err := reader.Page(func(raw []byte, line int, tooLarge bool) error {
		items++
		return each(raw, line, tooLarge)
	})
	switch {
	case reader.Err() != nil && err != nil:
		return p.client.transportError(reader.Err())
	case errors.Is(err, jsonsplit.ErrNotPage):
		return p.client.notProtocol("its reply is not a list")
	case err != nil:
		return failure(Outage, "outage: a reply from %s is broken (%v)", p.client.host, err)
	}
	reader.Peek() // Reading to the end lets the connection be used again.
	p.empty++
	if items > 0 {
		p.empty = 0
	}
	looped := p.seen[next] || p.empty > maxEmptyPages
	p.done = next == "" || looped
	if looped {
		return ErrCursorLoop
	}
	p.seen[next] = true
	p.req.Query.Set("page", next)
	return nil
}
