package store_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"blaiseboard/internal/protocol/wire"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/postgres"
	"blaiseboard/internal/runner/store/sqlite"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var epoch = time.Date(2026, 4, 1, 12, 0, 0, 0, time.UTC)

func at(n int64) time.Time { return epoch.Add(time.Duration(n) * time.Microsecond) }

// eachStore runs one test against every kind of store.
func eachStore(t *testing.T, test func(*testing.T, store.Store)) {
	for name, open := range map[string]func(*testing.T) (store.Store, error){
		"memory": func(*testing.T) (store.Store, error) { return store.NewMemory(), nil },
		"sqlite": func(t *testing.T) (store.Store, error) { return sqlite.Open(t.Context(), t.TempDir()+"/a b?c#d") },
		"postgres": func(t *testing.T) (store.Store, error) {
			return postgres.Open(t.Context(), postgres.Options{URL: rt.Database(t)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := open(t)
			testkit.Must(t, err)
			defer func() { testkit.Must(t, s.Close()) }()
			testkit.Must(t, s.Ping(t.Context()))
			test(t, s)
		})
	}
}

func create(t *testing.T, s store.Store, session store.Session) {
	t.Helper()
	if session.Created.IsZero() {
		session.Created = epoch
	}
	testkit.Must(t, s.Create(t.Context(), &store.Change{Session: session}))
}

func add(kind model.Type, body string) func(*store.Change) error {
	return func(c *store.Change) error {
		c.Session.Seq++
		c.Events = append(c.Events, store.Event{Seq: c.Session.Seq, Type: kind, At: at(c.Session.Seq), Body: []byte(body)})
		return nil
	}
}

func update(t *testing.T, s store.Store, lease *store.Lease, edit func(*store.Change) error) error {
	_, err := s.Update(t.Context(), "a", lease, edit)
	return err
}

func seqs(t *testing.T, s store.Store, q store.EventQuery) string {
	t.Helper()
	events, more, err := s.Events(t.Context(), "a", q)
	testkit.Must(t, err)
	var numbers []int64
	for _, e := range events {
		numbers = append(numbers, e.Seq)
	}
	return fmt.Sprint(numbers, more)
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestWhatGoesInComesOut(t *testing.T) {
	t.Parallel()
	eachStore(t, func(t *testing.T, s store.Store) {
		const awkward = "'); DROP TABLE blaise_events; --\x00\x1b[2J é"
		want := store.Session{ID: "a", Title: awkward, Created: epoch, Metadata: map[string]string{awkward: "$1"}, Cap: 50}
		create(t, s, want)
		got, err := s.Get(t.Context(), "a")
		testkit.Must(t, err)
		testkit.Equal(t, got, want)
		testkit.Must(t, update(t, s, nil, add(model.UserMessage, awkward)))
		events, _, err := s.Events(t.Context(), "a", store.EventQuery{Limit: 9})
		testkit.Must(t, err)
		testkit.Equal(t, events, []store.Event{{Seq: 1, Type: model.UserMessage, At: at(1), Body: []byte(awkward)}})
	})
}

func TestUpdatesAreAtomicAndInOrder(t *testing.T) {
	t.Parallel()
	eachStore(t, func(t *testing.T, s store.Store) {
		create(t, s, store.Session{ID: "a"})
		signals := make(chan store.Signal, 200)
		s.Watch(func(signal store.Signal) { signals <- signal })
		refusal := errors.New("refused")
		var writers sync.WaitGroup
		for i := range 100 {
			writers.Go(func() {
				want := []error{nil, refusal}[i%2]
				if err := update(t, s, nil, func(c *store.Change) error { return errors.Join(add("x", "{}")(c), want) }); !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			})
		}
		writers.Wait()
		s.Preview(t.Context(), "a", wire.PreviewDelta("sevt_1", "hello"))
		for seq := range int64(50) {
			testkit.Equal(t, <-signals, store.Signal{Session: "a", Seq: seq + 1, Request: true})
		}
		testkit.Equal(t, (<-signals).Preview.Delta.Content.Text, "hello")
		testkit.Equal(t, seqs(t, s, store.EventQuery{After: 48, Limit: 9}), "[49 50] false")
	})
}

func TestEventQueries(t *testing.T) {
	t.Parallel()
	eachStore(t, func(t *testing.T, s store.Store) {
		create(t, s, store.Session{ID: "a"})
		for _, kind := range []model.Type{"x", "y", "x", "z", "x"} {
			testkit.Must(t, update(t, s, nil, add(kind, "{}")))
		}
		testkit.Must(t, update(t, s, nil, func(c *store.Change) error { c.Superseded = []int64{2}; return nil }))
		for want, q := range map[string]store.EventQuery{
			"[1 3 4 5] false": {Limit: 4},
			"[1 2 3] true":    {Limit: 3, Superseded: true},
			"[4 3] true":      {Limit: 2, Descending: true, Before: 5},
			"[3 4 5] false":   {Limit: 9, After: 1, Types: []model.Type{"x", "z"}},
			"[3 4] false":     {Limit: 9, At: store.Span{From: at(3), To: at(4)}},
			"[] false":        {Limit: 9, After: 99, Before: 3},
		} {
			testkit.Equal(t, seqs(t, s, q), want)
		}
	})
}

func TestAPageOfLargeEventsEndsEarly(t *testing.T) {
	t.Parallel()
	eachStore(t, func(t *testing.T, s store.Store) {
		create(t, s, store.Session{ID: "a"})
		for range 4 {
			testkit.Must(t, update(t, s, nil, add("x", strings.Repeat("x", store.PageBytes/2))))
		}
		testkit.Equal(t, seqs(t, s, store.EventQuery{Limit: 9}), "[1 2] true")
		testkit.Equal(t, seqs(t, s, store.EventQuery{Limit: 9, Descending: true}), "[4 3] true")
		testkit.Equal(t, seqs(t, s, store.EventQuery{Limit: 9, After: 2}), "[3 4] false")
	})
}

func TestListQueries(t *testing.T) {
	t.Parallel()
	eachStore(t, func(t *testing.T, s store.Store) {
		other := store.Session{ID: "B", Created: at(1), Status: model.StatusRunning}
		other.Agent.ID = "other"
		for _, session := range []store.Session{
			{ID: "a", Created: at(1), Status: model.StatusIdle}, other, {ID: "c", Created: at(2), Status: model.StatusIdle},
			{ID: "d", Created: at(3), Archived: at(4), End: "closed"}, {ID: "e", Created: at(4), Erase: true},
		} {
			create(t, s, session)
		}
		for want, q := range map[string]store.ListQuery{
			"caB":  {Limit: 9},
			"dc":   {Limit: 2, IncludeArchived: true},
			"aB":   {Limit: 9, After: &store.Position{Created: at(2), ID: "c"}},
			"ac":   {Limit: 9, After: &store.Position{Created: at(1), ID: "B"}, Ascending: true},
			"dB":   {Limit: 9, IncludeArchived: true, Statuses: []model.SessionStatus{model.StatusRunning, model.StatusTerminated}},
			"B":    {Limit: 9, AgentID: "other"},
			"c":    {Limit: 9, IncludeArchived: true, Created: store.Span{From: at(2), To: at(2)}},
			"Bacd": {Limit: 9, IncludeArchived: true, Ascending: true},
		} {
			sessions, err := s.List(t.Context(), q)
			testkit.Must(t, err)
			var got string
			for _, session := range sessions {
				got += session.ID
			}
			testkit.Equal(t, got, want)
		}
	})
}

func TestLeasesFenceAndDeletionErases(t *testing.T) {
	t.Parallel()
	eachStore(t, func(t *testing.T, s store.Store) {
		ctx := t.Context()
		create(t, s, store.Session{ID: "a", Due: at(1)})
		create(t, s, store.Session{ID: "later", Due: at(9)})
		create(t, s, store.Session{ID: "never"})
		unattended := func(want string) {
			t.Helper()
			ids, err := s.Unattended(ctx, at(5))
			testkit.Must(t, err)
			testkit.Equal(t, fmt.Sprint(ids), want)
		}
		unattended("[a]")
		first, err := s.Acquire(ctx, "a")
		testkit.Must(t, err)
		unattended("[]")
		_, err = s.Acquire(ctx, "a")
		is(t, err, store.ErrHeld)
		testkit.Must(t, update(t, s, first, func(c *store.Change) error { c.Release = true; return add("x", "{}")(c) }))
		second, err := s.Acquire(ctx, "a")
		testkit.Must(t, err)
		is(t, update(t, s, first, add("x", "{}")), store.ErrLeaseLost)
		s.Abandon(first)
		testkit.Equal(t, seqs(t, s, store.EventQuery{Limit: 9}), "[1] false")

		testkit.Must(t, update(t, s, second, func(c *store.Change) error { c.Delete = true; return nil }))
		is(t, update(t, s, nil, add("x", "{}")), store.ErrNotFound)
		_, _, err = s.Events(ctx, "a", store.EventQuery{Limit: 9})
		is(t, err, store.ErrNotFound)
		_, err = s.Acquire(ctx, "a")
		is(t, err, store.ErrNotFound)
	})
}
