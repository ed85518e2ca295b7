package client

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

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
const OldestFirst, NewestFirst Order = "asc", "desc"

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
