package playback

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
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

// BenchmarkReplaySeek goes to a random moment of a million events, and reads a screenful of the log there.
func BenchmarkReplaySeek(b *testing.B) {
	files, start := Files{Paths: []string{wiretest.RealisticFile(b, 1_000_000)}}, time.Now()
	replay := open(b, files)
	opened, random := time.Since(start), rand.New(rand.NewPCG(1, 1))
	var worst time.Duration
	for b.Loop() {
		start, moment := time.Now(), 50+random.IntN(replay.Len()-50)
		for _, row := range replay.at(moment) {
			log := replay.Log(row.Key())
			for i := range 50 {
				if log.Event(moment-i).ID == "" {
					b.Fatal("an event is missing")
				}
			}
		}
		worst = max(worst, time.Since(start))
	}
	b.ReportMetric(worst.Seconds()*1e3, "worst-ms")
	b.ReportMetric(opened.Seconds(), "open-s")
}

func TestMain(m *testing.M) { testkit.Main(m) }
