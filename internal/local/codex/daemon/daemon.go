// Package daemon is a second client of Codex's app-server daemon, beside the person's terminal.
// It follows what each thread is doing, and replies to a request only when it is told to.
package daemon

import (
	"context"
	"encoding/json"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"blaiseboard/internal/sys/version"
)

// Name is our name as a client. Codex passes it on to the model's provider, in its user agent.
const Name = "blaiseboard"

// Client is one connection. All that it knows ends with it, since a new daemon numbers its requests from 0 again.
type Client struct {
	rpc     *rpc
	changed func()
	// syncing lets one caller at a time subscribe and unsubscribe.
	syncing sync.Mutex

	mu      sync.Mutex
	threads map[string]*tracked
	// news is closed, and replaced, at each change.
	news chan struct{}
}

type initializeParams struct {
	ClientInfo struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"clientInfo"`
	Capabilities struct {
		// Without it the daemon leaves out of a request the further permissions that a yes would grant.
		Experimental bool     `json:"experimentalApi"`
		OptOut       []string `json:"optOutNotificationMethods"`
	} `json:"capabilities"`
}

// streamed lists the notifications that come in floods.
var streamed = []string{
	"item/agentMessage/delta", "item/plan/delta", "item/commandExecution/outputDelta", "item/fileChange/outputDelta",
	"item/reasoning/summaryTextDelta", "item/reasoning/textDelta", "turn/diff/updated",
}

// Open takes over a connection to the daemon's socket. It calls changed, which must not block, at each change and at its end.
func Open(ctx context.Context, conn net.Conn, changed func()) (*Client, error) {
	rpc, err := upgrade(ctx, conn)
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	c := &Client{rpc: rpc, changed: changed, threads: map[string]*tracked{}, news: make(chan struct{})}
	go func() {
		rpc.read(c.handle)
		changed()
	}()
	if err := c.initialize(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) initialize(ctx context.Context) error {
	var params initializeParams
	params.ClientInfo.Name, params.ClientInfo.Version = Name, version.String()
	params.Capabilities.Experimental, params.Capabilities.OptOut = true, streamed
	if err := c.rpc.call(ctx, "initialize", params, nil); err != nil {
		return err
	}
	if err := c.rpc.write(outgoing{Method: "initialized"}); err != nil {
		return err
	}
	return c.List(ctx)
}

// Close leaves every request open for the other clients.
func (c *Client) Close() {
	c.rpc.close()
	<-c.rpc.ended
}

// Ended reports whether the connection is over.
func (c *Client) Ended() bool {
	select {
	case <-c.rpc.ended:
		return true
	default:
		return false
	}
}

// Threads returns those that have been read, oldest first.
func (c *Client) Threads() []Thread {
	c.mu.Lock()
	defer c.mu.Unlock()
	var threads []Thread
	for _, id := range slices.Sorted(maps.Keys(c.threads)) {
		if t := c.threads[id]; t.facts != nil && t.activity != closed {
			threads = append(threads, t.view(id))
		}
	}
	return threads
}

// update changes what is known of a thread, and tells those who wait.
func (c *Client) update(id string, change func(*tracked)) {
	c.mu.Lock()
	if c.threads[id] == nil {
		c.threads[id] = newTracked()
	}
	change(c.threads[id])
	close(c.news)
	c.news = make(chan struct{})
	c.mu.Unlock()
	c.changed()
}

// await waits until something is true of a thread, or the thread is gone. It gives up in silence after a time.
func (c *Client) await(ctx context.Context, id string, limit time.Duration, met func(*tracked) bool) error {
	late := time.After(limit)
	for {
		c.mu.Lock()
		done, news := c.threads[id] == nil || met(c.threads[id]), c.news
		c.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-news:
		case <-late:
			return nil
		case <-c.rpc.ended:
			return ErrGone
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// subject holds the fields of the daemon's messages that say what they are about.
type subject struct {
	ThreadID  string          `json:"threadId"`
	ItemID    string          `json:"itemId"`
	RequestID json.RawMessage `json:"requestId"`
	Status    json.RawMessage `json:"status"`
	Item      json.RawMessage `json:"item"`
}

func (c *Client) handle(message incoming) {
	var about subject
	if json.Unmarshal(message.Params, &about) != nil || about.ThreadID == "" {
		return
	}
	id := about.ThreadID
	switch {
	case message.ID != nil:
		request := Request{id: message.ID, Method: message.Method, Params: message.Params, Seen: time.Now()}
		c.update(id, func(t *tracked) { t.open(request) })
	case message.Method == "serverRequest/resolved":
		c.update(id, func(t *tracked) { t.resolve(about.RequestID) })
	case message.Method == "thread/status/changed":
		c.update(id, func(t *tracked) { t.activity, t.since = activityOf(about.Status), time.Now() })
	case message.Method == "turn/started":
		// Only a subscriber is told, and the daemon makes every client one of each new sub-agent.
		c.update(id, func(t *tracked) { t.mayBeSubscribed = true })
	case message.Method == "item/started":
		if item, isPatch := patchIn(about.Item); isPatch {
			c.update(id, func(t *tracked) { t.changes[item.ID] = item.Changes })
		}
	}
}

type item struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Status  string          `json:"status"`
	Changes json.RawMessage `json:"changes"`
}

// patchIn reads an item that is a patch, and is still to be applied.
func patchIn(text json.RawMessage) (i item, isPatch bool) {
	err := json.Unmarshal(text, &i)
	return i, err == nil && i.Type == "fileChange" && i.Status == "inProgress"
}
