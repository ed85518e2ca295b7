package postgres

import (
	"encoding/json"

	"github.com/jackc/pgx/v5"

	"blaiseboard/internal/runner/store"
	"blaiseboard/internal/runner/store/sqltext"
)

const (
	// largeChange is the size from which a change gets statements of its own, which keeps each array far below PostgreSQL's 1 GB.
	largeChange = 256 << 10
	// notificationLimit stays under PostgreSQL's 8,000 bytes.
	notificationLimit = 7900
)

// Each of these takes an array for each column, since one statement for many rows costs far less than one for each.
const (
	updateSessions = `UPDATE blaise_sessions AS s SET status = c.status, agent = c.agent, archived = c.archived, erased = c.erased, due = c.due, record = c.record
		FROM unnest($1::text[], $2::text[], $3::text[], $4::boolean[], $5::boolean[], $6::bigint[], $7::bytea[]) AS c (id, status, agent, archived, erased, due, record)
		WHERE s.id = c.id AND s.id = ANY($1)`
	insertEvents = `INSERT INTO blaise_events (session, seq, type, at, body) SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::bigint[], $5::bytea[])`
	dropLeases   = `DELETE FROM blaise_leases WHERE session = ANY($1)`
)

// changeSet collects the changes of a group, each to a different session, by column.
type changeSet struct {
	sessions struct {
		id, status, agent []string
		archived, erased  []bool
		due               []*int64
		record            [][]byte
	}
	events struct {
		session, kind []string
		seq, at       []int64
		body          [][]byte
	}
	released []string
	// notifications holds the signals, as lines of JSON.
	notifications [][]byte
	// batch holds the statements of the changes that are not written by column.
	batch pgx.Batch
}

func (c *changeSet) add(change *store.Change, lease *store.Lease) error {
	size := 0
	for _, event := range change.Events {
		size += len(event.Body)
	}
	var err error
	if change.Delete || len(change.Superseded) > 0 || size >= largeChange {
		err = queueAlone(&c.batch, change, false)
	} else {
		err = c.addToColumns(change)
	}
	if err != nil {
		return err
	}
	if change.Release || change.Delete {
		c.released = append(c.released, change.Session.ID)
	}
	c.addSignal(change.Signal(lease))
	return nil
}

// addSignal packs many signals into one notification, since each costs the server and every listener a wake-up.
func (c *changeSet) addSignal(signal store.Signal) {
	line, _ := json.Marshal(signal) // Text and numbers always encode.
	last := len(c.notifications) - 1
	if last < 0 || len(c.notifications[last])+len(line) >= notificationLimit {
		c.notifications = append(c.notifications, line)
		return
	}
	c.notifications[last] = append(append(c.notifications[last], '\n'), line...)
}

func (c *changeSet) addToColumns(change *store.Change) error {
	s := &change.Session
	record, err := json.Marshal(s)
	if err != nil {
		return err
	}
	sessions, events := &c.sessions, &c.events
	sessions.id = append(sessions.id, s.ID)
	sessions.status = append(sessions.status, string(s.ShownStatus()))
	sessions.agent = append(sessions.agent, s.Agent.ID)
	sessions.archived = append(sessions.archived, !s.Archived.IsZero())
	sessions.erased = append(sessions.erased, s.Erase)
	sessions.due = append(sessions.due, sqltext.Due(s))
	sessions.record = append(sessions.record, record)
	for _, event := range change.Events {
		events.session = append(events.session, s.ID)
		events.seq = append(events.seq, event.Seq)
		events.kind = append(events.kind, string(event.Type))
		events.at = append(events.at, event.At.UnixMicro())
		events.body = append(events.body, event.Body)
	}
	return nil
}

// statements returns all that has to be written. Call it once.
func (c *changeSet) statements(channel string) *pgx.Batch {
	if s := &c.sessions; len(s.id) > 0 {
		c.batch.Queue(updateSessions, s.id, s.status, s.agent, s.archived, s.erased, s.due, s.record)
	}
	if e := &c.events; len(e.session) > 0 {
		c.batch.Queue(insertEvents, e.session, e.seq, e.kind, e.at, e.body)
	}
	if len(c.released) > 0 {
		c.batch.Queue(dropLeases, c.released)
	}
	for _, lines := range c.notifications {
		c.batch.Queue(notify, channel, string(lines))
	}
	return &c.batch
}
