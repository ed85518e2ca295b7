// Package backoff says how long to wait before trying again. It reads no clock
// and draws no random number, so pure packages can use it too.
package backoff

import "time"

// mostDoublings keeps the shift from overflowing.
const mostDoublings = 24

// Policy is a wait that starts at First, and doubles with each failure up to Limit.
type Policy struct {
	First, Limit time.Duration
}

// Delay is the wait after so many earlier failures in a row. It lies between
// half of the doubled wait and all of it, and chance, which is any random
// number, says where. That keeps a thousand clients from coming back at once.
func (p Policy) Delay(failures int, chance uint64) time.Duration {
	doublings := min(max(failures, 0), mostDoublings)
	longest := min(p.First<<doublings, p.Limit)
	half := longest / 2
	return half + time.Duration(chance%uint64(longest-half+1))
}
