package live

import (
	"bytes"
	"context"
	"fmt"
	"net/url"

	"blaiseboard/internal/client"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// maxThreadBytes bounds a thread's own log, which is held in memory.
const maxThreadBytes = 256 << 20

// Threads lists a session's threads, the primary among them.
func (b *Board) Threads(ctx context.Context, key model.SessionKey) ([]model.Thread, error) {
	var threads []model.Thread
	err := b.readList(ctx, key, client.SessionPath(key.ID, "/threads"), url.Values{"limit": {client.PageSize}}, func(raw []byte) error {
		if thread := model.DecodeThread(raw); thread.ID != "" {
			threads = append(threads, thread)
		}
		return nil
	})
	return threads, err
}

// ThreadLog reads a thread's own log, which alone has its unasked calls and its results.
func (b *Board) ThreadLog(ctx context.Context, key model.SessionKey, thread string) (model.Events, error) {
	var events model.Events
	size, path := 0, client.SessionPath(key.ID, "/threads/"+client.Segment(thread)+"/events")
	err := b.readList(ctx, key, path, url.Values{"limit": {"1000"}}, func(raw []byte) error {
		size += len(raw)
		if size > maxThreadBytes {
			return fmt.Errorf("its log is larger than the limit of %d MiB", maxThreadBytes>>20)
		}
		events = append(events, wire.DecodeOrStandIn(bytes.Clone(raw)))
		return nil
	})
	return events, err
}

// readList reads every page of a list about a session, for an operator who waits.
func (b *Board) readList(ctx context.Context, key model.SessionKey, path string, query url.Values, each func(raw []byte) error) error {
	src, err := b.source(key.Source)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	pager := src.routes.Pages(client.Request{Turn: src.operatorTurn(), Path: path, Query: query})
	for !pager.Done() {
		if err := pager.Next(ctx, func(raw []byte, _ int, _ bool) error { return each(raw) }); err != nil {
			return err
		}
	}
	return nil
}
