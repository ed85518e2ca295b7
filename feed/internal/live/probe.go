package live

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/client"
	"blaiseboard/model"
)

// Choices lists the agents and environments that a source can make a session from.
func (b *Board) Choices(ctx context.Context, sourceName string) (agents, environments []model.Choice, err error) {
	src, err := b.source(sourceName)
	if err != nil {
		return nil, nil, err
	}
	if agents, err = src.choices(ctx, "/v1/agents"); err == nil {
		environments, err = src.choices(ctx, "/v1/environments")
	}
	return agents, environments, err
}

func (src *source) choices(ctx context.Context, path string) ([]model.Choice, error) {
	var choices []model.Choice
	pager := src.routes.Pages(client.Request{Turn: src.operatorTurn(), Path: path, Query: url.Values{"limit": {client.PageSize}}})
	for !pager.Done() {
		err := pager.Next(ctx, func(raw []byte, _ int, _ bool) error {
			c := model.Choice{ID: gjson.GetBytes(raw, "id").Str, Name: gjson.GetBytes(raw, "name").Str}
			if c.ID != "" && !slices.Contains(choices, c) {
				choices = append(choices, c)
			}
			return nil
		})
		if err != nil && !pager.Done() {
			return nil, err
		}
	}
	return choices, nil
}

// Probe checks that a source takes its key and opens a stream. It reports
// false where there is no session whose stream it could try.
func (b *Board) Probe(ctx context.Context, sourceName string) (streamed bool, err error) {
	src, err := b.source(sourceName)
	if err != nil {
		return false, err
	}
	id := ""
	pager := src.Conn.List(src.operatorTurn(), client.Filter{})
	err = pager.Next(ctx, func(raw []byte, _ int, _ bool) error {
		if o, err := model.DecodeObject(raw); err == nil && id == "" && o.Status != model.StatusTerminated {
			id = o.ID
		}
		return nil
	})
	if err != nil || id == "" {
		return false, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opened := func() {
		streamed = true
		cancel()
	}
	err = src.Conn.Stream(ctx, src.operatorTurn(), id, opened, func(model.Event) {})
	if !streamed {
		return false, fmt.Errorf("the key works, but a stream does not open: %w", err)
	}
	return true, nil
}
