package humanize_test

import (
	"slices"
	"testing"
	"time"

	"blaiseboard/internal/text/humanize"
)

func TestBrief(t *testing.T) {
	now := time.Unix(1e9, 0)
	got := []string{
		humanize.Age(-time.Second), humanize.Age(time.Minute - 1), humanize.Age(time.Minute), humanize.Age(47 * time.Hour), humanize.Age(48 * time.Hour),
		humanize.Since(now, now.Add(time.Hour)), humanize.Since(time.Time{}, now), humanize.Count(0, "call"), humanize.Count(1, "call"),
	}
	if want := []string{"0s", "59s", "1m", "47h", "2d", "1h", "", "0 calls", "1 call"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
