// Package postgres is the store that several instances share. PostgreSQL does
// all the coordination: row locks order writes, leases timed by its clock say
// who runs a session, and NOTIFY wakes the other instances.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/sqltext"
)

const (
	// DefaultLease is how long a silent instance keeps its sessions.
	DefaultLease = 30 * time.Second
	// callTimeout bounds any one call, since a connection that was cut off can stay silent for minutes.
	callTimeout = 30 * time.Second
	// healthTimeout is how long a write may take before the store counts as unable to write.
	healthTimeout = 5 * time.Second
	// migrationLock is an arbitrary key for an advisory lock.
	migrationLock = 0x626c61697365
)

// migrations[n] takes the store from version n to n+1. Never change one that was released.
var migrations = []string{`
	CREATE TABLE blaise_store (id text NOT NULL);
	CREATE TABLE blaise_sessions (
		id text COLLATE "C" PRIMARY KEY, created bigint NOT NULL, status text NOT NULL, agent text NOT NULL,
		archived boolean NOT NULL, erased boolean NOT NULL, due bigint, record bytea NOT NULL
	);
	CREATE INDEX blaise_sessions_created ON blaise_sessions (created, id);
	CREATE INDEX blaise_sessions_due ON blaise_sessions (due) WHERE due IS NOT NULL;
	CREATE TABLE blaise_events (
		session text COLLATE "C" NOT NULL, seq bigint NOT NULL, type text NOT NULL, at bigint NOT NULL,
		superseded boolean NOT NULL DEFAULT FALSE, body bytea NOT NULL, PRIMARY KEY (session, seq)
	);
	CREATE TABLE blaise_leases (
		session text COLLATE "C" PRIMARY KEY, epoch bigserial UNIQUE, expires timestamptz NOT NULL
	);`,
	// From version 2 a session may have a named agent, which a runner of version 1 would replace with its own.
	`ALTER TABLE blaise_store ADD COLUMN health_checks bigint NOT NULL DEFAULT 0`,
}

// Options describes a connection to a store.
type Options struct {
	URL   string
	Lease time.Duration
	Log   *slog.Logger
	// ReadOnly opens the tables as they are, and has the database refuse every write.
	ReadOnly bool
}

// Store implements store.Store.
type Store struct {
	signals store.Signals
	id      string
	lease   time.Duration
	log     *slog.Logger
	pool    *pgxpool.Pool
	// renewer has a connection of its own, so that a busy pool cannot cost an instance its leases.
	renewer *pgxpool.Pool
	// waiters holds a value for each connection that may be waiting for a row's lock.
	waiters chan struct{}
	// writes carries updates to the goroutines that commit them in groups, until closed is closed.
	writes  chan *write
	closed  <-chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex
	held map[int64]*heldLease
}

// Open connects, and brings the tables up to this runner's version.
func Open(ctx context.Context, options Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(options.URL)
	if err != nil {
		// The parser's own error can quote the password.
		return nil, errors.New("the store's URL cannot be read: write it like postgres://user:password@host:5432/database")
	}
	s := &Store{lease: cmp.Or(options.Lease, DefaultLease), log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)), held: map[int64]*heldLease{}}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	config.ConnConfig.AfterConnect = s.configure(options.ReadOnly)
	s.waiters = make(chan struct{}, config.MaxConns/waitersShare)
	single := config.Copy()
	single.MaxConns, single.MinConns = 1, 0

	var background context.Context
	background, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if s.pool, err = pgxpool.NewWithConfig(background, config); err == nil {
		s.renewer, err = pgxpool.NewWithConfig(background, single)
	}
	prepare := s.migrate
	if options.ReadOnly {
		prepare = s.identify
	}
	if err == nil {
		err = s.transact(ctx, prepare)
	}
	var listener *pgx.Conn
	if err == nil {
		listener, err = s.subscribe(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the PostgreSQL store: %w", err), s.Close())
	}
	s.running.Go(func() { s.listen(background, listener) })
	s.writes = make(chan *write, groupLimit)
	s.closed = background.Done()
	for range committers {
		s.running.Go(func() { s.commitGroups(background) })
	}
	s.running.Go(func() { s.renewLeases(background) })
	return s, nil
}

// configure sets a connection up with statements, since a pooler refuses these as parameters of its start.
func (s *Store) configure(readOnly bool) pgconn.AfterConnectFunc {
	// An instance that freezes inside a transaction loses it, and its locks, before its lease is over.
	settings := fmt.Sprintf("SET synchronous_commit = on; SET idle_in_transaction_session_timeout = %d", (s.lease / 2).Milliseconds())
	if readOnly {
		settings += "; SET default_transaction_read_only = on"
	}
	return func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, settings).Close() }
}

func versionOf(ctx context.Context, tx pgx.Tx) (version int, err error) {
	err = tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM blaise_migrations`).Scan(&version)
	if version > len(migrations) {
		err = sqltext.TooNew(version, len(migrations))
	}
	return version, err
}

// identify reads the id of a store that is there already.
func (s *Store) identify(ctx context.Context, tx pgx.Tx) error {
	const undefinedTable = "42P01"
	_, err := versionOf(ctx, tx)
	if refusal := (*pgconn.PgError)(nil); errors.As(err, &refusal) && refusal.Code == undefinedTable {
		return errors.New("no runner has kept sessions in this database")
	}
	if err != nil {
		return err
	}
	return tx.QueryRow(ctx, sqltext.SelectStoreID).Scan(&s.id)
}

func (s *Store) migrate(ctx context.Context, tx pgx.Tx) error {
	var version int
	_, err := tx.Exec(ctx, fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d);
		CREATE TABLE IF NOT EXISTS blaise_migrations (version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now())`, migrationLock))
	if err == nil {
		version, err = versionOf(ctx, tx)
	}
	for ; err == nil && version < len(migrations); version++ {
		_, err = tx.Exec(ctx, fmt.Sprintf("%s; INSERT INTO blaise_migrations (version) VALUES (%d)", migrations[version], version+1))
	}
	if err == nil {
		_, err = tx.Exec(ctx, sqltext.InsertStoreID, ids.New("store"))
	}
	if err != nil {
		return err
	}
	return s.identify(ctx, tx)
}

// channel is the store's own, since stores in different schemas share a database's channels.
func (s *Store) channel() string { return "blaise_" + strings.ToLower(s.id) }

// ID implements store.Store.
func (s *Store) ID() string { return s.id }

// Ping implements store.Store.
func (s *Store) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	_, err := s.pool.Exec(ctx, sqltext.CountHealthCheck)
	return err
}

// Close implements store.Store.
func (s *Store) Close() error {
	s.stop()
	s.running.Wait()
	for _, pool := range []*pgxpool.Pool{s.pool, s.renewer} {
		if pool != nil {
			pool.Close()
		}
	}
	return nil
}
