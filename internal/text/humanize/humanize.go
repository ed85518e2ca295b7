// Package humanize writes ages and counts in a few characters.
package humanize

import (
	"fmt"
	"strconv"
	"time"

	library "github.com/dustin/go-humanize"
)

const day, week, year = 24 * time.Hour, 7 * day, 365 * day

// Age is a duration in one unit and at most three columns: 12s, 5m, 3h, 2d, 20w or 3y.
func Age(d time.Duration) string {
	switch {
	case d < time.Minute:
		return strconv.Itoa(int(max(d, 0).Seconds())) + "s"
	case d < time.Hour:
		return strconv.Itoa(int(d.Minutes())) + "m"
	case d < 48*time.Hour:
		return strconv.Itoa(int(d.Hours())) + "h"
	case d < 100*day:
		return strconv.Itoa(int(d/day)) + "d"
	case d < 100*week:
		return strconv.Itoa(int(d/week)) + "w"
	}
	return strconv.Itoa(int(d/year)) + "y"
}

// Since is the age of a time, or "" where either is not known.
func Since(then, now time.Time) string {
	if then.IsZero() || now.IsZero() {
		return ""
	}
	return Age(now.Sub(then))
}

// Count is a number with its noun: 1 call, 2 calls.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Number writes a count with commas, as in 25,898.
func Number(n int64) string { return library.Comma(n) }
