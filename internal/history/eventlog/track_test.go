package eventlog

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func ids(log model.Log) []string {
	all := []string{}
	for i := range log.Len() {
		all = append(all, log.Event(i).ID)
	}
	return all
}

// pair is a track, and a twin that is given only what a recording would hold.
type pair struct{ live, twin *Track }

func (p pair) append(e model.Event) {
	if p.live.Append(e) {
		p.twin.Append(e)
	}
}

func (p pair) divert() { p.live.Divert(); p.twin.Divert() }

func (p pair) merge(history []model.Event, read Read) {
	var staged, restaged []Entry
	for _, e := range history {
		entry, _ := p.live.Stage(e)
		staged = append(staged, entry)
	}
	for _, news := range p.live.Merge(staged, read) {
		entry, _ := p.twin.Stage(p.live.store.Event(news))
		restaged = append(restaged, entry)
	}
	p.twin.Merge(restaged, read)
}

func TestAnySplitBetweenStreamAndPagesGivesOneCleanRead(t *testing.T) {
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		lines := wiretest.Story(random, 20+random.IntN(300))
		log := wiretest.Log(lines...)
		store := &Store{}
		p := pair{NewTrack(store, "", true), NewTrack(store, "", true)}
		at := 0
		// stream delivers the next events, with copies, queued copies and, rarely, a hole.
		stream := func(n int) {
			for ; n > 0 && at < len(log); n, at = n-1, at+1 {
				if log[at].Type.Direction() == model.In && random.IntN(2) == 0 {
					p.append(wiretest.Event(at+1, lines[at]+" queued"))
				}
				if random.IntN(30) > 0 {
					p.append(log[at])
				}
				if random.IntN(10) == 0 {
					p.append(log[random.IntN(at+1)])
				}
			}
		}
		for at < len(log) {
			at = min(len(log), at+random.IntN(20)) // The stream is down.
			p.divert()
			stream(random.IntN(5))
			read := at
			stream(random.IntN(5))
			p.merge(log[:read], Read{Whole: true, Current: random.IntN(4) > 0})
			stream(random.IntN(30))
			if diff := testkit.Diff(p.live.Summary(), p.twin.Summary()) + testkit.Diff(ids(p.live.Bookmark().Log()), ids(p.twin.Bookmark().Log())); diff != "" {
				t.Fatalf("seed %d: a recording would differ at %d: %s", seed, at, diff)
			}
		}
		p.divert()
		p.merge(log, Read{Whole: true, Current: true})
		clean, got := wiretest.Summary(log), p.live.Summary()
		clean.Settled, got.Settled = nil, nil // A queued answer counts early, so calls may settle in another order.
		if diff := testkit.Diff(ids(log), ids(p.live.Bookmark().Log())) + testkit.Diff(clean, got); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestWhatTheHistoryLacksKeepsItsPlace(t *testing.T) {
	log := wiretest.Log("running", "says a", "says b", "says c", "says d", "idle end_turn")
	store := &Store{}
	p := pair{NewTrack(store, "", true), NewTrack(store, "", true)}
	p.append(log[0])
	p.append(log[1])
	p.divert()
	p.append(log[3])
	p.append(log[4])
	p.append(log[5])
	p.merge([]model.Event{log[0], log[2], log[4]}, Read{Whole: true, Current: true})
	p.merge(nil, Read{Whole: true, Current: true})
	if got := ids(p.live.Bookmark().Log()); !slices.Equal(got, ids(log)) {
		t.Errorf("got %v", got)
	}
}

func TestEventsWithNoIDOrTimeAreNotDoubledByARead(t *testing.T) {
	const bare = ` id= {"processed_at":null}`
	log := wiretest.Log("running"+bare, "idle end_turn"+bare, "running"+bare)
	track := NewTrack(&Store{}, "", true)
	for range 3 {
		pair{track, NewTrack(track.store, "", true)}.merge(log, Read{Whole: true, Current: true})
	}
	if sum := track.Summary(); sum.Events != 3 || sum.State != model.Running {
		t.Errorf("%d events, %s", sum.Events, sum.State)
	}
}

func TestBodiesLeaveTheHeapAndComeBackWhole(t *testing.T) {
	for name, dir := range map[string]string{"to a file": t.TempDir(), "with nowhere to write": "/nonexistent"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", dir)
			store := &Store{}
			defer store.Close()
			track, text := NewTrack(store, "", false), func(n int) string { return fmt.Sprint(n, strings.Repeat("x", n%7*5000)) }
			var early model.Log
			for n := range 600 {
				track.Append(wiretest.Event(n, "says "+text(n)))
				if n == 200 {
					early = track.Bookmark().Log()
				}
			}
			log := track.Bookmark().Log()
			for n := range 600 {
				if log.Event(n).Text() != text(n) || n <= 200 && early.Event(n).Text() != text(n) {
					t.Fatalf("event %d came back changed", n)
				}
			}
			left, _ := os.ReadDir(dir)
			if spilled := store.bodies.written > 0; spilled != (name == "to a file") || spilled == (store.Err() != nil) || early.Len() != 201 || len(left) > 0 {
				t.Errorf("wrote %d bytes, error %v, %d files left", store.bodies.written, store.Err(), len(left))
			}
		})
	}
}
