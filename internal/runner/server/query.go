package server

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"blaiseboard/internal/runner/intake"
	"blaiseboard/internal/runner/store"
	"blaiseboard/model"
)

const (
	maxPage            = 1000
	defaultSessionPage = 100
	maxListed          = 100
)

var (
	eventCursorForm  = regexp.MustCompile(`^event_([1-9]\d{0,17})$`)
	listCursorForm   = regexp.MustCompile(`^session_(\d{1,17})_(\w{1,64})$`)
	possibleStatuses = []model.SessionStatus{model.StatusRunning, model.StatusIdle, model.StatusRescheduling, model.StatusTerminated}
)

func eventCursor(seq int64) string { return "event_" + strconv.FormatInt(seq, 10) }

func sessionCursor(p store.Position) string {
	return "session_" + strconv.FormatInt(p.Created.UnixMicro(), 10) + "_" + p.ID
}

// params reads a query string, and remembers the first mistake in it.
type params struct {
	url.Values
	err error
}

func (p *params) refuse(name, rule string) {
	p.err = cmp.Or(p.err, intake.Invalid("%s: %s", name, rule))
}

func listQuery(values url.Values) (store.ListQuery, error) {
	p := params{Values: values}
	q := store.ListQuery{
		Statuses: list[model.SessionStatus](&p, "statuses"), IncludeArchived: p.choice("include_archived", "false", "true") == "true",
		Created: p.span(), Ascending: p.choice("order", "desc", "asc") == "asc", Limit: p.limit(defaultSessionPage),
	}
	if ids := list[string](&p, "agent_id"); len(ids) > 0 {
		q.AgentID = ids[0]
	}
	for _, status := range q.Statuses {
		if !slices.Contains(possibleStatuses, status) {
			p.refuse("statuses", "must be running, idle, rescheduling or terminated")
		}
	}
	if number, id := p.cursor(listCursorForm); id != "" {
		q.After = &store.Position{Created: time.UnixMicro(number), ID: id}
	}
	return q, p.err
}

func eventQuery(values url.Values) (store.EventQuery, error) {
	p := params{Values: values}
	q := store.EventQuery{
		Types: list[model.Type](&p, "types"), At: p.span(),
		Descending: p.choice("order", "asc", "desc") == "desc", Limit: p.limit(maxPage),
	}
	seq, _ := p.cursor(eventCursorForm)
	if q.Descending {
		q.Before = seq
	} else {
		q.After = seq
	}
	return q, p.err
}

// list reads name[]=a&name[]=b, with or without the brackets.
func list[T ~string](p *params, name string) []T {
	var words []T
	for _, value := range slices.Concat(p.Values[name+"[]"], p.Values[name]) {
		if value == "" || !isPossibleID(value) || len(words) == maxListed {
			p.refuse(name, "must be up to 100 plain words")
			return nil
		}
		words = append(words, T(value))
	}
	return words
}

func (p *params) choice(name, usual, other string) string {
	value := cmp.Or(p.Get(name), usual)
	if value != usual && value != other {
		p.refuse(name, "must be "+usual+" or "+other)
	}
	return value
}

func (p *params) limit(usual int) int {
	if p.Get("limit") == "" {
		return usual
	}
	n, err := strconv.Atoi(p.Get("limit"))
	if err != nil || n < 1 || n > maxPage {
		p.refuse("limit", "must be from 1 to 1000")
	}
	return n
}

// cursor returns the number in the page parameter, and the last group of its form.
func (p *params) cursor(form *regexp.Regexp) (int64, string) {
	if p.Get("page") == "" {
		return 0, ""
	}
	groups := form.FindStringSubmatch(p.Get("page"))
	if groups == nil {
		p.refuse("page", "must be the next_page of an earlier answer from this route")
		return 0, ""
	}
	number, _ := strconv.ParseInt(groups[1], 10, 64)
	return number, groups[len(groups)-1]
}

// span reads the four bounds on created_at, as whole microseconds, which is what is stored.
func (p *params) span() store.Span {
	var span store.Span
	for _, bound := range []string{"gt", "gte", "lt", "lte"} {
		name := "created_at[" + bound + "]"
		if p.Get(name) == "" {
			continue
		}
		at, err := time.Parse(time.RFC3339Nano, p.Get(name))
		if err != nil {
			p.refuse(name, "must be a time such as 2026-04-01T12:00:00Z")
		}
		if bound == "gte" || bound == "lt" {
			at = at.Add(-time.Nanosecond)
		}
		at = at.Truncate(time.Microsecond)
		if bound[0] == 'g' {
			if at = at.Add(time.Microsecond); at.After(span.From) {
				span.From = at
			}
		} else if span.To.IsZero() || at.Before(span.To) {
			span.To = at
		}
	}
	return span
}
