package brief_test

import (
	"slices"
	"testing"
	"time"

	"blaiseboard/internal/brief"
)

func TestBrief(t *testing.T) {
	now := time.Unix(1e9, 0)
	got := []string{
		brief.Age(-time.Second), brief.Age(time.Minute - 1), brief.Age(time.Minute), brief.Age(47 * time.Hour), brief.Age(48 * time.Hour),
		brief.Since(now, now.Add(time.Hour)), brief.Since(time.Time{}, now), brief.Count(0, "call"), brief.Count(1, "call"),
	}
	if want := []string{"0s", "59s", "1m", "47h", "2d", "1h", "", "0 calls", "1 call"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
