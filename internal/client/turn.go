package client

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRetryAfter = 15 * time.Minute
	// Below lowRemaining requests of the organisation's limit, each request waits up to longestSlowdown.
	lowRemaining    = 50
	longestSlowdown = 2 * time.Second
)

// Turn is a request's claim on the source's budget.
type Turn interface {
	// Wait returns once the request may go. Unless it fails, Done follows when the reply has begun.
	Wait(ctx context.Context) error
	Done()
	// Urgent reports whether someone is waiting on the request.
	Urgent() bool
}

// Pacer hears when a source asks for fewer requests.
type Pacer interface {
	// Hold asks for none at all for a while, and Slow for none but the urgent.
	Hold(time.Duration)
	Slow(time.Duration)
}

// heed slows down as the source asks.
func (c *Client) heed(resp *http.Response) {
	left, err := strconv.Atoi(resp.Header.Get("Anthropic-Ratelimit-Requests-Remaining"))
	if err == nil && left < lowRemaining {
		c.pacer.Slow(longestSlowdown * time.Duration(lowRemaining-max(left, 0)) / lowRemaining)
	}
	throttled := resp.StatusCode == http.StatusTooManyRequests
	if !throttled && resp.StatusCode < 500 {
		return
	}
	if wait, given := retryAfter(resp.Header); given {
		c.pacer.Hold(min(wait, maxRetryAfter))
	} else if throttled {
		c.pacer.Hold(time.Second)
	}
}

func retryAfter(header http.Header) (wait time.Duration, given bool) {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait, true
	}
	after := header.Get("Retry-After")
	if wait, err := time.ParseDuration(after + "s"); err == nil {
		return wait, true
	}
	at, err := http.ParseTime(after)
	return time.Until(at), err == nil
}

// clockSlack is how far two clocks may differ and still count as one. It also keeps the offset from moving with every reply.
const clockSlack = 3 * time.Second

// ClockOffset is how far the source's clock is ahead of ours, by the Date of its replies. It is 0 until one says otherwise.
func (c *Client) ClockOffset() time.Duration { return time.Duration(c.clockOffset.Load()) }

// readClock takes in a reply to a request that was sent at the given time. A failure may be a proxy's, with its own clock.
func (c *Client) readClock(resp *http.Response, sent time.Time) {
	date, err := http.ParseTime(resp.Header.Get("Date"))
	if err != nil || resp.StatusCode/100 != 2 {
		return
	}
	// The reply was dated between the send and now, and a Date is rounded down to the second.
	least, most := time.Until(date), date.Add(time.Second).Sub(sent)
	fits := func(offset time.Duration) bool { return least-clockSlack <= offset && offset <= most+clockSlack }
	switch {
	case fits(c.ClockOffset()):
	case fits(0):
		c.clockOffset.Store(0)
	default:
		c.clockOffset.Store(int64((least/2 + most/2).Round(time.Second)))
	}
}
