package model

import (
	"strconv"

	"github.com/tidwall/gjson"
)

// Tokens counts what a model read and wrote. Input leaves out what was read from the cache or written to it.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
}

// Add adds other counts to these.
func (t *Tokens) Add(other Tokens) {
	t.Input += other.Input
	t.Output += other.Output
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
}

// Tokens returns the counts that a [ModelRequestEnd] event carries.
func (e Event) Tokens() (t Tokens) {
	// Counts that cannot be read stay zero.
	_ = scanObject(e.member("model_usage"), func(field, count []byte) {
		switch string(field) {
		case "input_tokens":
			t.Input = integer(count)
		case "output_tokens":
			t.Output = integer(count)
		case "cache_read_input_tokens":
			t.CacheRead = integer(count)
		case "cache_creation_input_tokens":
			t.CacheWrite = integer(count)
		}
	})
	return t
}

func integer(value []byte) int64 {
	if n, err := strconv.Atoi(string(value)); err == nil {
		return int64(n)
	}
	return gjson.ParseBytes(value).Int()
}

// In is all that the model read, with the cache counted.
func (t Tokens) In() int64 { return t.Input + t.CacheRead + t.CacheWrite }

// readUsage reads a running total, as a session or a thread gives it.
func readUsage(usage gjson.Result) Tokens {
	written := usage.Get("cache_creation_input_tokens").Int()
	if written == 0 {
		for _, count := range usage.Get("cache_creation").ForEach {
			written += count.Int()
		}
	}
	return Tokens{
		Input: usage.Get("input_tokens").Int(), Output: usage.Get("output_tokens").Int(),
		CacheRead: usage.Get("cache_read_input_tokens").Int(), CacheWrite: written,
	}
}

// TokenCount totals a log's tokens. The session's own running total covers threads that the
// log leaves out, but it comes only now and then, so the requests made since are added to it.
type TokenCount struct{ requests, reported Tokens }

// AddRequest takes in the tokens of one request to the model.
func (c *TokenCount) AddRequest(t Tokens) {
	c.requests.Add(t)
	c.reported.Add(t)
}

// AddUsage takes in a [SessionUsage] event.
func (c *TokenCount) AddUsage(e Event) {
	if total := readUsage(e.get("usage")); total != (Tokens{}) {
		c.reported = total
	}
}

// Total is zero where the log counts no tokens.
func (c *TokenCount) Total() Tokens {
	a, b := c.requests, c.reported
	return Tokens{
		Input: max(a.Input, b.Input), Output: max(a.Output, b.Output),
		CacheRead: max(a.CacheRead, b.CacheRead), CacheWrite: max(a.CacheWrite, b.CacheWrite),
	}
}
