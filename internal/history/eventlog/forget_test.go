package eventlog

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestAForgottenEventIsStillACopy(t *testing.T) {
	log := make(model.Events, 14_000)
	for n := range log {
		log[n], _ = model.Decode(wiretest.Realistic(nil, n, wiretest.Epoch.Add(time.Duration(n)*time.Second)))
	}
	want, missed := wiretest.Summary(log), 2000
	merge := func(track *Track, history []model.Event) {
		var staged []Entry
		for _, e := range history {
			entry, _ := track.Stage(e)
			staged = append(staged, entry)
		}
		track.Merge(staged, Read{Whole: true, Current: true})
	}
	for name, bringBack := range map[string]func(*Track){
		"on the stream": func(track *Track) {
			for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(missed) {
				track.Append(log[n])
			}
			merge(track, log[missed-1:missed+2])
		},
		"during a read": func(track *Track) {
			track.Divert()
			track.Append(log[7])
			merge(track, log[missed-1:missed+2])
		},
		"in the history": func(track *Track) { merge(track, log) },
	} {
		store := &Store{}
		track := NewTrack(store, "", false)
		for _, e := range slices.Concat(log[:missed], log[missed+1:]) {
			track.Append(e)
		}
		if track.settled.Has(log[7].Key()) {
			t.Fatal("nothing was forgotten")
		}
		bringBack(track)
		if diff := testkit.Diff(want, track.Summary()); diff != "" || !slices.Equal(ids(log), ids(track.Bookmark().Log())) {
			t.Errorf("%s: the log differs, or the summary: %s", name, diff)
		}
		store.Close()
	}
}
