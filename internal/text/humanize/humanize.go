// Package humanize writes ages and counts in a few characters.
package humanize

import (
	"fmt"
	"strconv"
	"strings"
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

// Duration is how long something took, in at most two units: 0.4s, 48s, 3m12s, 1h04m or 3d.
func Duration(d time.Duration) string {
	if tenths := max(d, 0).Round(100 * time.Millisecond); tenths < 10*time.Second {
		return fmt.Sprintf("%.1fs", tenths.Seconds())
	}
	d = d.Round(time.Second)
	switch {
	case d < time.Minute || d >= 2*day:
		return Age(d)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
}

// Short writes a large count in a few characters, as in 950, 25.9k or 1.2M.
func Short(n int64) string {
	return strings.ReplaceAll(library.SIWithDigits(float64(n), 1, ""), " ", "")
}

// Bytes writes a size, as in 12 kB.
func Bytes(n int64) string { return library.Bytes(uint64(max(n, 0))) }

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
