package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/sys/backoff"
)

const (
	notify = `SELECT pg_notify($1, $2)`
	// quietLimit is how long the listener trusts a silent connection before it checks.
	quietLimit = 10 * time.Second
)

var reconnectBackoff = backoff.Policy{First: 250 * time.Millisecond, Limit: 2 * time.Second}

// Watch implements store.Store. This instance's own signals come by way of the database too, so all see one order.
func (s *Store) Watch(receive func(store.Signal)) { s.signals.Watch(receive) }

// Preview implements store.Store. A lost preview does no harm, since the whole message follows.
func (s *Store) Preview(ctx context.Context, id string, preview *wire.Preview) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if payload, err := json.Marshal(store.Signal{Session: id, Preview: preview}); err == nil {
		_, _ = s.pool.Exec(ctx, notify, s.channel(), string(payload))
	}
}

func (s *Store) subscribe(ctx context.Context) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{s.channel()}.Sanitize()); err != nil {
		return nil, errors.Join(err, conn.Close(ctx))
	}
	return conn, nil
}

// listen passes notifications on. Those sent while it was disconnected are lost, so
// after a reconnect it sends the signal that makes every session be read again.
func (s *Store) listen(ctx context.Context, conn *pgx.Conn) {
	for {
		var err error
		for err == nil {
			err = s.relay(ctx, conn)
		}
		_ = conn.Close(ctx)
		if ctx.Err() != nil {
			return
		}
		s.log.Warn("lost the connection to PostgreSQL", "error", err)
		for failures := 0; err != nil; failures++ {
			select {
			case <-time.After(reconnectBackoff.Delay(failures, rand.Uint64())):
			case <-ctx.Done():
				return
			}
			conn, err = s.subscribe(ctx)
		}
		s.log.Info("connected to PostgreSQL again")
		s.pool.Reset() // Its connections were most likely lost as well.
		s.signals.Send(store.Signal{})
	}
}

func (s *Store) relay(ctx context.Context, conn *pgx.Conn) error {
	quiet, cancel := context.WithTimeout(ctx, quietLimit)
	defer cancel()
	notification, err := conn.WaitForNotification(quiet)
	if err != nil && quiet.Err() != nil {
		ctx, cancel := context.WithTimeout(ctx, quietLimit)
		defer cancel()
		return conn.Ping(ctx)
	}
	if err != nil {
		return err
	}
	for line := range strings.Lines(notification.Payload) {
		var signal store.Signal
		if json.Unmarshal([]byte(line), &signal) == nil {
			s.signals.Send(signal)
		}
	}
	return nil
}
