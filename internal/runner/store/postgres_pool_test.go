package store_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/postgres"
	"blaiseboard/internal/testkit"
)

func openPostgres(t *testing.T, options postgres.Options) *postgres.Store {
	t.Helper()
	s, err := postgres.Open(t.Context(), options)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	testkit.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestLockedRowsHoldUpOnlyTheirOwnSessions(t *testing.T) {
	t.Parallel()
	url := rt.Database(t)
	s := openPostgres(t, postgres.Options{URL: url + "&pool_max_conns=4&application_name=locked_rows"})
	const lockedRows, writes = 6, 4
	for i := range lockedRows + 1 {
		testkit.Must(t, s.Create(t.Context(), &store.Change{Session: store.Session{ID: fmt.Sprint(i)}}))
	}
	frozen, err := connect(t, url).Begin(t.Context())
	testkit.Must(t, err)
	_, err = frozen.Exec(t.Context(), "SELECT 1 FROM blaise_sessions WHERE id != '0' FOR UPDATE")
	testkit.Must(t, err)

	count := func(c *store.Change) error {
		c.Session.Seq++
		return nil
	}
	var waiting errgroup.Group
	for i := 1; i <= lockedRows; i++ {
		waiting.Go(func() error { _, err := s.Acquire(t.Context(), fmt.Sprint(i)); return err })
		for range writes {
			waiting.Go(func() error { _, err := s.Update(t.Context(), fmt.Sprint(i), nil, count); return err })
		}
	}
	watcher := connect(t, url)
	testkit.Eventually(t, "a write waits for its row", func() (waits bool) {
		const query = "SELECT count(*) > 0 FROM pg_stat_activity WHERE application_name = 'locked_rows' AND wait_event_type = 'Lock'"
		testkit.Must(t, watcher.QueryRow(t.Context(), query).Scan(&waits))
		return waits
	})
	// This ends before the waiting writes would give up, and free the pool.
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	for range 10 {
		_, written := s.Update(ctx, "0", nil, count)
		_, read := s.Get(ctx, "1")
		testkit.Must(t, errors.Join(written, read, s.Ping(ctx)))
	}
	_, err = s.Update(ctx, "missing", nil, count)
	testkit.Equal(t, errors.Is(err, store.ErrNotFound), true)
	testkit.Must(t, errors.Join(frozen.Rollback(t.Context()), waiting.Wait()))
	last, err := s.Get(t.Context(), fmt.Sprint(lockedRows))
	testkit.Must(t, err)
	testkit.Equal(t, last.Seq, writes)
}

func TestTheStoreWorksThroughPgBouncer(t *testing.T) {
	t.Parallel()
	s := openPostgres(t, postgres.Options{URL: rt.NewCluster(t).Pooler(t)})
	signals := make(chan store.Signal, 8)
	s.Watch(func(signal store.Signal) { signals <- signal })
	testkit.Must(t, s.Create(t.Context(), &store.Change{Session: store.Session{ID: "a"}}))
	lease, err := s.Acquire(t.Context(), "a")
	testkit.Must(t, err)
	_, err = s.Update(t.Context(), "a", lease, retitle)
	testkit.Must(t, err)
	testkit.Eventually(t, "the write is signalled", func() bool { return len(signals) > 0 })
}

func TestAReadOnlyStoreCreatesAndMigratesNothing(t *testing.T) {
	t.Parallel()
	url := rt.Database(t)
	_, err := postgres.Open(t.Context(), postgres.Options{URL: url, ReadOnly: true})
	testkit.Contains(t, fmt.Sprint(err), "no runner has kept sessions")

	written, admin := openPostgres(t, postgres.Options{URL: url}), connect(t, url)
	testkit.Must(t, written.Create(t.Context(), &store.Change{Session: store.Session{ID: "a"}}))
	_, err = admin.Exec(t.Context(), "DELETE FROM blaise_migrations WHERE version > 1; ALTER TABLE blaise_store DROP COLUMN health_checks")
	testkit.Must(t, err)
	s := openPostgres(t, postgres.Options{URL: url, ReadOnly: true})
	testkit.Equal(t, s.ID(), written.ID())
	_, err = s.Update(t.Context(), "a", nil, retitle)
	testkit.Contains(t, fmt.Sprint(err), "read-only")
	unwritten(t, s)
	var version int
	testkit.Must(t, admin.QueryRow(t.Context(), "SELECT max(version) FROM blaise_migrations").Scan(&version))
	testkit.Equal(t, version, 1)
}
