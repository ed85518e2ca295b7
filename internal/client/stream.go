package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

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

// floodFrom is the size of a read that shows a stream to be ahead of its reader.
const floodFrom = 32 << 10

// floodLane lets one stream at a time be parsed on one core while its events are taken in on another.
// With several in flood, the cores are busy already.
type floodLane struct {
	taken              sync.Mutex
	filling, delivered eventBatch
	delivery           sync.WaitGroup
}

// eventBatch holds copies of events.
type eventBatch struct {
	events []model.Event
	bytes  []byte
}

// handover gives a stream's events to its reader, in order and one at a time.
type handover struct {
	lane   *floodLane
	each   func(model.Event)
	inLane bool
}

func (h *handover) give(e model.Event) {
	if len(e.Raw) > largeFrame {
		h.finish() // It is not worth a copy.
	}
	if !h.inLane {
		h.each(e)
		return
	}
	batch := &h.lane.filling
	from := len(batch.bytes)
	batch.bytes = append(batch.bytes, e.Raw...)
	e.Raw = slices.Clip(batch.bytes[from:])
	batch.events = append(batch.events, e)
}

// flush starts to deliver what has gathered. It comes before each read, so that no event waits for the next.
func (h *handover) flush() {
	lane := h.lane
	if !h.inLane || len(lane.filling.events) == 0 {
		return
	}
	lane.delivery.Wait()
	lane.delivered, lane.filling = lane.filling, eventBatch{lane.delivered.events[:0], lane.delivered.bytes[:0]}
	lane.delivery.Go(func() {
		for _, e := range lane.delivered.events {
			h.each(e)
		}
	})
}

// afterRead joins or leaves the lane.
func (h *handover) afterRead(size int) {
	if size < floodFrom {
		h.finish()
	} else if !h.inLane {
		h.inLane = h.lane.taken.TryLock()
	}
}

// finish returns once every event has been delivered.
func (h *handover) finish() {
	if h.inLane {
		h.flush()
		h.lane.delivery.Wait()
		h.inLane = false
		h.lane.taken.Unlock()
	}
}

// pacedBody is a stream's body that tells a handover of each read.
type pacedBody struct {
	body     io.Reader
	handover *handover
}

func (b pacedBody) Read(p []byte) (int, error) {
	b.handover.flush()
	n, err := b.body.Read(p)
	b.handover.afterRead(n)
	return n, err
}
