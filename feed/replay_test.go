package feed

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sort"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/demo"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/faults"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// viewer keeps the rows that a replay's updates have given.
type viewer struct {
	*Replay
	rows map[string]*model.Row
}

func open(tb testing.TB, files Files) *viewer {
	replay, err := files.Replay()
	testkit.Must(tb, err)
	tb.Cleanup(replay.Close)
	return &viewer{replay, map[string]*model.Row{}}
}

func (v *viewer) at(moment int) map[string]*model.Row {
	v.Seek(moment)
	update := v.Update()
	for _, row := range update.Rows {
		v.rows[row.ID] = row
	}
	for _, key := range update.Removed {
		delete(v.rows, key.ID)
	}
	return v.rows
}

func TestEveryMomentOfARecordingIsAsItWasLive(t *testing.T) {
	t.Parallel()
	server, err := demo.Start(t.Context(), demo.Options{Token: hostmock.Key})
	testkit.Must(t, err)
	url, cut := faults.Cutter(t, server.URL)
	path := filepath.Join(t.TempDir(), "shift.jsonl")
	board := watch(t, url, func(o *Options) { o.Record = path })
	type sample struct {
		at time.Time
		model.Summary
	}
	var samples []sample
	// A line is stamped under its session's lock, so a sample taken under that lock has an exact place.
	look := func() {
		for _, s := range board.sources()[0].all() {
			s.mu.Lock()
			if !s.watched.ObjectAt().IsZero() {
				samples = append(samples, sample{time.Now(), s.watched.Row().Summary})
			}
			s.mu.Unlock()
		}
	}
	for answered := 0; answered < 4; cut() {
		wiretest.Eventually(t, func() string {
			look()
			board.poll()
			for _, row := range board.rows {
				if row.Link.Current() && len(row.Waiting) > 0 && board.do(model.ActionAllow, row.ID, row.Waiting[0].ID) == nil {
					answered++
					return ""
				}
			}
			return "no call could be allowed"
		})
	}
	look()
	testkit.Must(t, board.close())
	replay := open(t, Files{Paths: []string{path}})
	for i := len(samples) - 1; i >= 0; i-- {
		live := samples[i]
		moment := sort.Search(replay.Len(), func(m int) bool { return replay.Time(m).After(live.at) }) - 1
		if diff := testkit.Diff(live.Summary, replay.at(moment)[live.ID].Summary); diff != "" {
			t.Fatalf("at moment %d of %d: %s", moment, replay.Len(), diff)
		}
	}
}

func TestAReplayShowsOnlyWhatWasKnownThen(t *testing.T) {
	t.Parallel()
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		log := wiretest.Log(wiretest.Story(random, 200)...)
		var text strings.Builder
		for _, e := range log {
			fmt.Fprintf(&text, "%s\n", e.Raw)
		}
		replay := open(t, Files{Paths: []string{"-"}, Stdin: strings.NewReader(text.String())})
		for _, moment := range random.Perm(len(log)) {
			for _, row := range replay.at(moment) {
				want := wiretest.Summary(log[:moment+1])
				want.ID = row.ID
				if diff := testkit.Diff(want, row.Summary); diff != "" || replay.Log(row.Key()).Len() != moment+1 {
					t.Fatalf("seed %d, moment %d: %s", seed, moment, diff)
				}
			}
		}
		if len(replay.rows) != 1 || len(replay.Stops()) == 0 {
			t.Fatalf("seed %d: %d rows, and the stops %v", seed, len(replay.rows), replay.Stops())
		}
	}
}
