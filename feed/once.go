package feed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"blaiseboard/internal/client"
	"blaiseboard/model"
)

const readersAtOnce = 8

// ReadAll lists every session once and reads its history, on a board that was
// not started. Where part fails it returns the rest, with the error.
func (b *Board) ReadAll(ctx context.Context) ([]*model.Row, error) {
	var (
		sources sync.WaitGroup
		rows    = make([][]*model.Row, len(b.sources))
		errs    = make([]error, len(b.sources))
	)
	for i, src := range b.sources {
		sources.Go(func() {
			if rows[i], errs[i] = src.readAll(ctx); errs[i] != nil {
				errs[i] = fmt.Errorf("%s: %w", src.Name, errs[i])
			}
		})
	}
	sources.Wait()
	return slices.Concat(rows...), errors.Join(errs...)
}

func (src *source) readAll(ctx context.Context) ([]*model.Row, error) {
	seen, _, listErr := src.list(ctx, true)
	if errors.Is(listErr, client.ErrCursorLoop) {
		listErr = nil
	}
	sessions := slices.Collect(maps.Keys(seen))
	rows := make([]*model.Row, len(sessions))
	var readers errgroup.Group
	readers.SetLimit(readersAtOnce)
	for i, s := range sessions {
		readers.Go(func() error {
			err := s.readHistory(ctx, client.FirstRead)
			if rows[i] = s.current(); err != nil && !errors.Is(err, errGone) {
				return fmt.Errorf("session %s: %w", s.id, err)
			}
			return nil
		})
	}
	return rows, errors.Join(listErr, readers.Wait())
}

// Read finds one session by id, in whichever source has it, and reads its history.
func (b *Board) Read(ctx context.Context, id string) (*model.Row, error) {
	s, err := b.find(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := s.readNow(ctx); err != nil {
		return nil, fmt.Errorf("%s: session %s: %w", s.src.Name, id, err)
	}
	return s.current(), nil
}

// Refresh reads a session's history again, to see what a command did.
func (b *Board) Refresh(ctx context.Context, key model.SessionKey) (*model.Row, error) {
	s := b.session(key)
	if s == nil {
		return nil, errGone
	}
	if err := s.readNow(ctx); err != nil && !errors.Is(err, errGone) {
		return nil, err
	}
	return s.current(), nil
}

// find asks every source at once, so that one that is down does not hold up the one that has it.
func (b *Board) find(ctx context.Context, id string) (*session, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		session *session
		err     error
	}
	results := make(chan result, len(b.sources))
	for _, src := range b.sources {
		go func() {
			s := src.session(id)
			err := s.fetchObject(ctx, client.Operator)
			for failures := 0; client.KindOf(err) == client.Outage && !errors.Is(err, errGone) && failures < listRetries && src.backOff(ctx, failures); failures++ {
				err = s.fetchObject(ctx, client.Operator)
			}
			if err != nil {
				src.drop(s)
				err = fmt.Errorf("%s: session %s: %w", src.Name, id, err)
			}
			results <- result{s, err}
		}()
	}
	var errs []error
	for range b.sources {
		r := <-results
		if r.err == nil {
			return r.session, nil
		}
		errs = append(errs, r.err)
	}
	return nil, errors.Join(errs...)
}

// Follow watches one session that [Board.Read] found, without listing the others.
func (b *Board) Follow(key model.SessionKey) {
	if s := b.session(key); s != nil {
		s.src.following.Store(true)
		b.Focus(key)
	}
}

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
	pager := src.client.Pages(client.Request{Path: path, Query: url.Values{"limit": {listPageSize}}})
	for !pager.Done {
		err := pager.Next(ctx, func(raw []byte, _ int, _ bool) error {
			c := model.Choice{ID: gjson.GetBytes(raw, "id").Str, Name: gjson.GetBytes(raw, "name").Str}
			if c.ID != "" && !slices.Contains(choices, c) {
				choices = append(choices, c)
			}
			return nil
		})
		if err != nil && !pager.Done {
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
	pager := src.client.Pages(client.Request{Path: "/v1/sessions", Query: url.Values{"limit": {listPageSize}}})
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
	err = src.client.Stream(ctx, client.Turn{}, id, func() { streamed = true; cancel() }, func(model.Event) {})
	if !streamed {
		return false, fmt.Errorf("the key works, but a stream does not open: %w", err)
	}
	return true, nil
}
