package postgres

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/sqltext"
)

// Only the database's clock decides whether a lease holds. One that has expired is never renewed.
const (
	acquire = `INSERT INTO blaise_leases (session, expires) VALUES ($1, clock_timestamp() + $2)
		ON CONFLICT (session) DO UPDATE SET epoch = excluded.epoch, expires = excluded.expires
		WHERE blaise_leases.expires <= clock_timestamp() RETURNING epoch`
	renew      = `UPDATE blaise_leases SET expires = clock_timestamp() + $2 WHERE epoch = ANY($1) AND expires > clock_timestamp() RETURNING epoch`
	unattended = sqltext.SelectDue + ` AND NOT EXISTS (SELECT 1 FROM blaise_leases WHERE session = id AND expires > clock_timestamp())`
)

// heldLease tells its holder to stop a little before the database would let another start.
type heldLease struct {
	expiry *time.Timer
	lose   context.CancelFunc
}

func (s *Store) timeLeft(asked time.Time) time.Duration {
	return time.Until(asked.Add(s.lease * 9 / 10))
}

// Acquire implements store.Store.
func (s *Store) Acquire(ctx context.Context, id string) (*store.Lease, error) {
	lease := &store.Lease{Session: id}
	var asked time.Time
	err := s.untilUnlocked(ctx, func(ctx context.Context, mayWait bool) error {
		return s.transact(ctx, func(ctx context.Context, tx pgx.Tx) error {
			if err := lock(ctx, tx, id, mayWait); err != nil {
				return err
			}
			asked = time.Now()
			return tx.QueryRow(ctx, acquire, id, s.lease).Scan(&lease.Epoch)
		})
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, store.ErrHeld
	}
	if err != nil {
		return nil, err
	}
	lost, lose := context.WithCancel(context.Background())
	lease.Lost = lost.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held[lease.Epoch] = &heldLease{time.AfterFunc(s.timeLeft(asked), lose), lose}
	return lease, nil
}

// Abandon implements store.Store. The lease is left to expire.
func (s *Store) Abandon(lease *store.Lease) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if lease != nil && s.held[lease.Epoch] != nil {
		s.held[lease.Epoch].expiry.Stop()
		delete(s.held, lease.Epoch)
	}
}

// Unattended implements store.Store.
func (s *Store) Unattended(ctx context.Context, now time.Time) ([]string, error) {
	return query(ctx, s.pool, sqltext.Statement{SQL: unattended, Args: []any{now.UnixMicro()}}, sqltext.Words)
}

func (s *Store) renewLeases(ctx context.Context) {
	ticker := time.NewTicker(s.lease / 6)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if err := s.renew(ctx); err != nil && ctx.Err() == nil {
				s.log.Warn("cannot renew the leases", "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (s *Store) renew(ctx context.Context) error {
	s.mu.Lock()
	held := maps.Clone(s.held)
	s.mu.Unlock()
	if len(held) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.lease/2)
	defer cancel()
	asked := time.Now()
	rows, _ := s.renewer.Query(ctx, renew, slices.Collect(maps.Keys(held)), s.lease)
	renewed, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return err
	}
	for _, epoch := range renewed {
		held[epoch].expiry.Reset(s.timeLeft(asked))
		delete(held, epoch)
	}
	for _, lease := range held {
		lease.lose()
	}
	return nil
}
