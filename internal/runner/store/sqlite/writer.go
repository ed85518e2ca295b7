package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"time"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/sqltext"
)

// groupLimit bounds the writes in one transaction.
const groupLimit = 256

var errNotWritable = errors.New("the store is closed, or open only for reading")

// writer is the one goroutine that writes. The writes that arrive during one
// sync to disk share the next, which is what makes durable events cheap.
type writer struct {
	db       *sql.DB
	store    *Store
	prepared map[string]*sql.Stmt
	writes   chan *write
	closing  chan struct{}
	running  sync.WaitGroup
	close    func() error
}

// write creates a session if it has no edit.
type write struct {
	id     string
	lease  *store.Lease
	edit   func(*store.Change) error
	change store.Change
	// healthCheck is set for a write that only shows that writing works.
	healthCheck bool
	err         error
	done        chan struct{}
}

func startWriter(ctx context.Context, db *sql.DB, s *Store) (*writer, error) {
	if err := migrate(ctx, db); err != nil {
		return nil, err
	}
	allowShrinking(ctx, db)
	w := &writer{db: db, store: s, prepared: map[string]*sql.Stmt{}, writes: make(chan *write), closing: make(chan struct{})}
	w.close = sync.OnceValue(func() error {
		close(w.closing)
		w.running.Wait()
		return db.Close()
	})
	w.running.Go(w.run)
	return w, nil
}

// submit waits for the outcome of a write that was taken, even if ctx ends, so that the outcome is never in doubt.
func (w *writer) submit(ctx context.Context, next *write) error {
	if w == nil {
		return errNotWritable
	}
	next.done = make(chan struct{})
	select {
	case w.writes <- next:
		<-next.done
		return next.err
	case <-w.closing:
		return errNotWritable
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *writer) run() {
	// The last runner may have died between a delete and its scrub.
	scrubAgain := w.scrub()
	for {
		select {
		case first := <-w.writes:
			group, err := w.commit(first)
			if slices.ContainsFunc(group, func(done *write) bool { return done.change.Delete }) {
				scrubAgain = w.scrub()
			}
			for _, done := range group {
				if done.err = cmp.Or(err, done.err); done.err == nil {
					w.signalWatchers(done)
				}
				close(done.done)
			}
		case <-scrubAgain:
			scrubAgain = w.scrub()
		case <-w.closing:
			return
		}
	}
}

// scrub returns when to try again, or nil if it worked.
func (w *writer) scrub() <-chan time.Time {
	if scrub(w.db) {
		return nil
	}
	return time.After(scrubRetry)
}

func (w *writer) signalWatchers(done *write) {
	if done.change.Release || done.change.Delete {
		w.store.Abandon(done.lease)
	}
	if done.edit != nil {
		w.store.Send(done.change.Signal(done.lease))
	}
}

// commit runs a write, and those that wait behind it, in one transaction. The
// pool has one connection, so every statement here runs inside that transaction.
func (w *writer) commit(next *write) (group []*write, err error) {
	gone := w.store.checkStillThere()
	for err = w.exec("BEGIN IMMEDIATE"); next != nil; next = w.waiting(len(group)) {
		group = append(group, next)
		// A holder still writes to a store that is gone, so that it can pause its environment.
		if gone != nil && next.lease == nil {
			next.err = gone
		} else if err == nil {
			err = w.apply(next)
		}
	}
	if err == nil {
		err = w.exec("COMMIT")
	}
	if err != nil {
		_ = w.exec("ROLLBACK") // Some errors have rolled back already.
	}
	return group, err
}

func (w *writer) waiting(taken int) *write {
	if taken < groupLimit {
		select {
		case next := <-w.writes:
			return next
		default:
		}
	}
	return nil
}

// apply returns only an error that spoils the transaction. A write that is refused has written nothing.
func (w *writer) apply(next *write) error {
	if next.healthCheck {
		return w.exec(sqltext.CountHealthCheck)
	}
	if next.edit != nil {
		if next.change.Session, next.err = w.load(next.id); next.err == nil {
			next.err = w.store.Check(next.lease)
		}
		if next.err == nil {
			next.err = next.edit(&next.change)
		}
	}
	var statements []sqltext.Statement
	if next.err == nil {
		statements, next.err = sqltext.Writes(&next.change, next.edit == nil)
	}
	for i := 0; i < len(statements) && next.err == nil; i++ {
		if err := w.exec(statements[i].SQL, statements[i].Args...); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) load(id string) (store.Session, error) {
	statement, err := w.prepare(sqltext.SelectSession)
	if err != nil {
		return store.Session{}, err
	}
	rows, err := statement.Query(id)
	if err != nil {
		return store.Session{}, err
	}
	defer rows.Close()
	return sqltext.Session(rows)
}

func (w *writer) exec(text string, args ...any) error {
	statement, err := w.prepare(text)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

func (w *writer) prepare(text string) (statement *sql.Stmt, err error) {
	if statement = w.prepared[text]; statement == nil {
		statement, err = w.db.Prepare(text)
		w.prepared[text] = statement
	}
	return statement, err
}
