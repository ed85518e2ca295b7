package live

import (
	"path/filepath"
	"sort"
	"testing"
	"time"

	"blaiseboard/feed/internal/playback"
	"blaiseboard/internal/demo"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/faults"
	"blaiseboard/internal/testkit/hostmock"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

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
	replay, err := playback.Files{Paths: []string{path}}.Replay()
	testkit.Must(t, err)
	defer replay.Close()
	rows := map[string]*model.Row{}
	for i := len(samples) - 1; i >= 0; i-- {
		live := samples[i]
		moment := sort.Search(replay.Len(), func(m int) bool { return replay.Time(m).After(live.at) }) - 1
		replay.Seek(moment)
		for _, row := range replay.Update().Rows {
			rows[row.ID] = row
		}
		if diff := testkit.Diff(live.Summary, rows[live.ID].Summary); diff != "" {
			t.Fatalf("at moment %d of %d: %s", moment, replay.Len(), diff)
		}
	}
}
