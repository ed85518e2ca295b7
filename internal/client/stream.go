package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// Stream follows one session's stream until it ends, and returns nil for a
// clean close. It never reconnects: whoever does must read the history too.
// It calls opened once no event can be missed. An event's bytes are good only until each returns.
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

	handover := &handover{lane: &c.lane, each: each}
	defer handover.finish()
	for frames := newFrames(pacedBody{resp.Body, handover}); ; {
		frame, err := frames.next()
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, context.Canceled):
			return nil
		case err != nil:
			return c.transportError(err)
		case len(frame.data) == 0, string(frame.name) == "ping":
			continue
		}
		e := wire.DecodeOrStandIn(frame.data)
		if string(frame.name) == "error" && e.Type != model.SessionError || e.Type == "error" {
			said := cmp.Or(gjson.GetBytes(frame.data, "error.message").Str, "no message")
			return failure(Outage, "outage: the stream from %s reported an error (%.400s%s)", c.host, said, requestID(frame.data, resp.Header))
		}
		if e.Type != "ping" {
			handover.give(e)
		}
	}
}
