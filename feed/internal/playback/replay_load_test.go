package playback

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func idsOf(events model.Log) (ids []string) {
	for i := range events.Len() {
		ids = append(ids, fmt.Sprint(events.Event(i).ID, events.Event(i).Queued))
	}
	return ids
}

func TestAMomentIsTheSameFromAnySnapshot(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(7, 0))
	lines := wiretest.Story(random, 3*mostSpacing)
	for i := 0; i+40 < len(lines); i += 97 {
		lines[i], lines[i+40] = fmt.Sprintf("message id=m%d queued later", i), fmt.Sprintf("message id=m%d later", i)
	}
	log := wiretest.Log(lines...)
	var reducer model.Session
	var placed model.Events
	summaries, logs := make([]model.Summary, len(log)), map[int][]string{}
	for i, e := range log {
		placed = append(placed, reducer.Apply(e)...)
		summaries[i] = reducer.Summary()
		if i%401 == 0 {
			logs[i] = append(idsOf(placed), idsOf(model.Events(reducer.Held()))...)
		}
	}
	replay := open(t, Files{Paths: []string{"-"}, Stdin: strings.NewReader(wiretest.JSONLines(log))})
	check := func(moment int) {
		row := *replay.at(moment)["stdin"]
		if want, sampled := logs[moment]; sampled && !cmp.Equal(want, idsOf(replay.Log(row.Key()))) {
			t.Fatalf("the log differs at moment %d", moment)
		}
		row.ID = ""
		if diff := testkit.Diff(summaries[moment], row.Summary); diff != "" {
			t.Fatalf("moment %d: %s", moment, diff)
		}
	}
	for range 60 {
		check(random.IntN(len(log)))
	}
	for moment := range logs {
		check(moment)
	}
	for moment := mostSpacing - 20; moment < mostSpacing+20; moment++ {
		check(moment)
	}
}

func TestAReplayOpensBeforeItsFileEnds(t *testing.T) {
	t.Parallel()
	const events = 6000
	for _, ending := range []string{"", "{broken\n"} {
		log := wiretest.Log(strings.Split(strings.Repeat("says "+strings.Repeat("x", 200)+";", events)+"idle end_turn", ";")...)
		in, out := io.Pipe()
		rest := make(chan struct{})
		go func() {
			_, _ = io.WriteString(out, wiretest.JSONLines(log[:events/2]))
			<-rest
			_, _ = io.WriteString(out, wiretest.JSONLines(log[events/2:])+ending)
			out.Close()
		}()
		replay, err := Files{Paths: []string{"-"}, Stdin: in}.OpenReplay()
		testkit.Must(t, err)
		testkit.Eventually(t, "the start has loaded", func() bool {
			if _, _, done, _ := replay.CatchUp(); done || replay.Len() > events/2 {
				t.Fatalf("it opened with %d moments", replay.Len())
			}
			return replay.Len() > 100
		})
		replay.Seek(100)
		close(rest)
		wiretest.Eventually(t, func() string {
			var done bool
			_, _, done, err = replay.CatchUp()
			return wiretest.Unless(done, "it is still loading")
		})
		testkit.Equal(t, err != nil, ending != "")
		testkit.Equal(t, replay.Len(), events+1)
		testkit.Equal(t, replay.Update().Rows[0].Events, 101)
		replay.Close()
	}
}
