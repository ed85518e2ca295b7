package client

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"sync"

	"blaiseboard/internal/protocol/jsonsplit"
)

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
