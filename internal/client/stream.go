package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/r3labs/sse/v2"
	"github.com/tidwall/gjson"
	backoff "gopkg.in/cenkalti/backoff.v1"

	"blaiseboard/internal/protocol/standin"
	"blaiseboard/model"
)

// Stream follows one session's stream until it ends, and returns nil for a
// clean close. It never reconnects: whoever does must read the history too.
// It calls opened once no event can be missed.
func (c *Client) Stream(ctx context.Context, turn Turn, id string, opened func(), each func(model.Event)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	resp, err := c.open(ctx, Request{
		Turn: turn, Path: SessionPath(id, "/events/stream"), accept: "text/event-stream",
		Query: url.Values{"event_deltas[]": {string(model.AgentMessage)}},
	})
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if strings.Contains(resp.Header.Get("Content-Type"), "html") {
		return c.notProtocol("its stream is a web page")
	}
	opened()

	frames := &frameReader{source: resp.Body}
	resp.StatusCode, resp.Body = http.StatusOK, io.NopCloser(frames)
	client := sse.NewClient(c.base)
	client.Connection = &http.Client{Transport: alreadyOpen{resp}}
	client.ReconnectStrategy = &backoff.StopBackOff{}
	var reported error
	take := func(frame *sse.Event) {
		if len(frame.Data) == 0 || string(frame.Event) == "ping" || reported != nil {
			return
		}
		e := standin.Decode(frame.Data)
		if string(frame.Event) == "error" && e.Type != model.SessionError || e.Type == "error" {
			said := cmp.Or(gjson.GetBytes(frame.Data, "error.message").Str, "no message")
			reported = failure(Outage, "outage: the stream from %s reported an error (%.400s%s)", c.host, said, requestID(frame.Data, resp.Header))
			cancel()
		} else if e.Type != "ping" {
			each(e)
		}
	}
	for {
		err = subscribe(ctx, client, take)
		large := frames.takeLarge()
		if large == nil || err != nil {
			break
		}
		take(large)
	}
	if reported != nil || err == nil || errors.Is(err, context.Canceled) {
		return reported
	}
	return c.transportError(err)
}

// subscribe lets the library parse on one core while take works on another.
func subscribe(ctx context.Context, client *sse.Client, take func(*sse.Event)) (err error) {
	const (
		backlog = 512
		// Frames this close together are left to gather, as a wake-up costs more than one of them.
		flood, gather = 20 * time.Microsecond, 500 * time.Microsecond
	)
	parsed := make(chan *sse.Event, backlog)
	go func() {
		defer close(parsed)
		err = client.SubscribeRawWithContext(ctx, func(frame *sse.Event) { parsed <- frame })
	}()
	var drained time.Time
	for frame := range parsed {
		take(frame)
		if len(parsed) > 0 {
			continue
		}
		if time.Since(drained) < flood {
			time.Sleep(gather)
		}
		drained = time.Now()
	}
	return err
}

// alreadyOpen gives the SSE library a response that has been through the
// queue, the key's renewal and the sorting of errors, like any other.
type alreadyOpen struct{ resp *http.Response }

func (a alreadyOpen) RoundTrip(*http.Request) (*http.Response, error) { return a.resp, nil }
