package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"blaiseboard/internal/sys/backoff"
)

// waitersShare is the part of the pool that may wait for rows which others have locked.
const waitersShare = 4

var (
	errLocked   = errors.New("another transaction has locked the session")
	lockBackoff = backoff.Policy{First: 2 * time.Millisecond, Limit: 250 * time.Millisecond}
)

// untilUnlocked calls try until it gives anything but errLocked. Only a few callers at once may wait
// in the database. The others hold no connection between tries, so locked rows cannot use the pool up.
func (s *Store) untilUnlocked(ctx context.Context, try func(ctx context.Context, mayWait bool) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for failures := 0; ; failures++ {
		select {
		case s.waiters <- struct{}{}:
			defer func() { <-s.waiters }()
			return try(ctx, true)
		default:
		}
		if err := try(ctx, false); !errors.Is(err, errLocked) {
			return err
		}
		select {
		case <-time.After(lockBackoff.Delay(failures, rand.Uint64())):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", errLocked, ctx.Err())
		}
	}
}

// whySkipped tells a row that is locked from one that is not there.
func whySkipped(ctx context.Context, db querier, id string) error {
	if _, err := get(ctx, db, id, ""); err != nil {
		return err
	}
	return errLocked
}
