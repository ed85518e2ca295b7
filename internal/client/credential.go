package client

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"
)

// refetchAfter keeps a thousand refused requests from running the key command a thousand times.
const refetchAfter = 5 * time.Second

// credential is a source's key, and the means to get a new one.
type credential struct {
	fetch func(context.Context) (string, error)

	// fetching is held while the command runs, so that current never waits for it.
	fetching sync.Mutex
	fetched  time.Time
	err      error

	mu    sync.Mutex
	value string
	// proven is the style that the source last took, or nil before it has taken any.
	proven *keyStyle
}

// keyStyle says which header carries the key. Some compatible servers take only the older one.
type keyStyle bool

const (
	asBearer keyStyle = false
	asAPIKey keyStyle = true
)

func (s keyStyle) other() keyStyle { return !s }

func (s keyStyle) set(header http.Header, key string) {
	switch {
	case key == "":
	case s == asAPIKey:
		header.Set("X-Api-Key", key)
	default:
		header.Set("Authorization", "Bearer "+key)
	}
}

func (c *credential) style() keyStyle {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.proven == nil {
		return asBearer
	}
	return *c.proven
}

func (c *credential) styleIsProven() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.proven != nil
}

func (c *credential) worked(style keyStyle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.proven = &style
}

func (c *credential) current() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.value
}

func (c *credential) get(ctx context.Context) (string, error) {
	if c.fetch != nil && c.current() == "" {
		if err := c.refetch(ctx, ""); err != nil {
			return "", err
		}
	}
	key := c.current()
	if strings.ContainsFunc(key, unicode.IsControl) {
		return "", errors.New("it holds a line break or another control character")
	}
	return key, nil
}

// renew reports whether there is another key to try than the one refused.
func (c *credential) renew(ctx context.Context, refused string) bool {
	return c.fetch != nil && c.refetch(ctx, refused) == nil && c.current() != refused
}

func (c *credential) refetch(ctx context.Context, old string) error {
	c.fetching.Lock()
	defer c.fetching.Unlock()
	if c.current() != old {
		return nil
	}
	if time.Since(c.fetched) < refetchAfter {
		return c.err
	}
	key, err := c.fetch(ctx)
	// The first key may be one that the command had cached, so the first 401 asks again at once.
	c.err = err
	if old != "" || err != nil {
		c.fetched = time.Now()
	}
	if err == nil {
		c.mu.Lock()
		c.value = strings.TrimSpace(key)
		c.mu.Unlock()
	}
	return err
}
