// Package sqltext holds the SQL that SQLite and PostgreSQL have in common.
// Times are microseconds since 1970. Every value travels as a parameter.
package sqltext

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"blaiseboard/internal/runner/store"
)

// The statements that have a fixed text.
const (
	SelectStoreID = `SELECT id FROM blaise_store`
	InsertStoreID = `INSERT INTO blaise_store (id) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM blaise_store)`
	// CountHealthCheck is the smallest write that reaches the disk.
	CountHealthCheck = `UPDATE blaise_store SET health_checks = health_checks + 1`
	SelectSession    = `SELECT record FROM blaise_sessions WHERE id = $1`
	SelectDue        = `SELECT id FROM blaise_sessions WHERE due <= $1`

	insertSession = `INSERT INTO blaise_sessions (id, status, agent, archived, erased, due, record, created) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`
	updateSession = `UPDATE blaise_sessions SET status = $2, agent = $3, archived = $4, erased = $5, due = $6, record = $7 WHERE id = $1`
	deleteSession = `DELETE FROM blaise_sessions WHERE id = $1`
	insertEvent   = `INSERT INTO blaise_events (session, seq, type, at, body) VALUES ($1, $2, $3, $4, $5)`
	supersede     = `UPDATE blaise_events SET superseded = TRUE WHERE session = $1 AND seq = $2`
	deleteEvents  = `DELETE FROM blaise_events WHERE session = $1`
)

// Statement is SQL with its parameters.
type Statement struct {
	SQL  string
	Args []any
}

// Due returns a session's due column, which is null for never.
func Due(s *store.Session) *int64 {
	if s.Due.IsZero() {
		return nil
	}
	return new(s.Due.UnixMicro())
}

// Writes returns the statements that store a change to a session, new or old.
func Writes(change *store.Change, isNew bool) ([]Statement, error) {
	s := &change.Session
	if change.Delete {
		return []Statement{{deleteEvents, []any{s.ID}}, {deleteSession, []any{s.ID}}}, nil
	}
	record, err := json.Marshal(s)
	first := Statement{updateSession, []any{s.ID, string(s.ShownStatus()), s.Agent.ID, !s.Archived.IsZero(), s.Erase, Due(s), record}}
	if isNew {
		first = Statement{insertSession, append(first.Args, s.Created.UnixMicro())}
	}
	writes := []Statement{first}
	for _, e := range change.Events {
		writes = append(writes, Statement{insertEvent, []any{s.ID, e.Seq, string(e.Type), e.At.UnixMicro(), e.Body}})
	}
	for _, seq := range change.Superseded {
		writes = append(writes, Statement{supersede, []any{s.ID, seq}})
	}
	return writes, err
}

// List returns the query for a list of sessions, which Sessions reads.
func List(q store.ListQuery) Statement {
	s := Statement{SQL: `SELECT record FROM blaise_sessions WHERE NOT erased`}
	if !q.IncludeArchived {
		s.SQL += ` AND NOT archived`
	}
	if q.AgentID != "" {
		s.SQL += ` AND agent = ` + s.param(q.AgentID)
	}
	oneOf(&s, "status", q.Statuses)
	s.within("created", q.Created)
	beyond, order := "<", "DESC"
	if q.Ascending {
		beyond, order = ">", "ASC"
	}
	if q.After != nil {
		s.SQL += fmt.Sprintf(` AND (created, id) %s (%s, %s)`, beyond, s.param(q.After.Created.UnixMicro()), s.param(q.After.ID))
	}
	s.SQL += fmt.Sprintf(` ORDER BY created %s, id %[1]s LIMIT %s`, order, s.param(q.Limit))
	return s
}

// Events returns the query for a page of events, which Page reads. It yields one row
// past the page, to show whether there is more.
func Events(id string, q store.EventQuery) Statement {
	s := Statement{SQL: `SELECT seq, type, at, body FROM blaise_events WHERE session = $1 AND seq > $2`, Args: []any{id, q.After}}
	if q.Before > 0 {
		s.SQL += ` AND seq < ` + s.param(q.Before)
	}
	if !q.Superseded {
		s.SQL += ` AND NOT superseded`
	}
	oneOf(&s, "type", q.Types)
	s.within("at", q.At)
	s.SQL += ` ORDER BY seq`
	if q.Descending {
		s.SQL += ` DESC`
	}
	s.SQL += ` LIMIT ` + s.param(q.Limit+1)
	return s
}

func (s *Statement) param(value any) string {
	s.Args = append(s.Args, value)
	return fmt.Sprint("$", len(s.Args))
}

func (s *Statement) within(column string, span store.Span) {
	if !span.From.IsZero() {
		s.SQL += ` AND ` + column + ` >= ` + s.param(span.From.UnixMicro())
	}
	if !span.To.IsZero() {
		s.SQL += ` AND ` + column + ` <= ` + s.param(span.To.UnixMicro())
	}
}

func oneOf[T ~string](s *Statement, column string, values []T) {
	var params []string
	for _, value := range values {
		params = append(params, s.param(string(value)))
	}
	if params != nil {
		s.SQL += ` AND ` + column + ` IN (` + strings.Join(params, ", ") + `)`
	}
}

// Rows is what both drivers' results offer.
type Rows interface {
	Next() bool
	Scan(into ...any) error
	Err() error
}

// Decode reads one record.
func Decode(record []byte) (s store.Session, err error) {
	if err := json.Unmarshal(record, &s); err != nil {
		return s, fmt.Errorf("a session's record is damaged: %w", err)
	}
	return s, nil
}

// Sessions reads rows of records.
func Sessions(rows Rows) ([]store.Session, error) {
	var sessions []store.Session
	for rows.Next() {
		var record []byte
		if err := rows.Scan(&record); err != nil {
			return nil, err
		}
		s, err := Decode(record)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, s)
	}
	return sessions, rows.Err()
}

// Session reads the one record that SelectSession yields.
func Session(rows Rows) (store.Session, error) {
	sessions, err := Sessions(rows)
	if err != nil {
		return store.Session{}, err
	}
	if len(sessions) == 0 {
		return store.Session{}, store.ErrNotFound
	}
	return sessions[0], nil
}

// Page reads rows of events.
func Page(rows Rows, limit int) (store.Page, error) {
	page := store.Page{Limit: limit}
	for rows.Next() {
		var e store.Event
		var at int64
		if err := rows.Scan(&e.Seq, (*string)(&e.Type), &at, &e.Body); err != nil {
			return page, err
		}
		e.At = time.UnixMicro(at).UTC()
		if !page.Add(e) {
			break
		}
	}
	return page, rows.Err()
}

// Words reads rows of one text column.
func Words(rows Rows) ([]string, error) {
	var words []string
	for rows.Next() {
		var word string
		if err := rows.Scan(&word); err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, rows.Err()
}

// TooNew is the error for a store that a later release has migrated.
func TooNew(found, known int) error {
	return fmt.Errorf("the store has version %d, and this runner knows up to %d: upgrade blaise-agent", found, known)
}
