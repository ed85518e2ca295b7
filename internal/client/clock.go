package client

import (
	"net/http"
	"time"
)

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
