package desk

import (
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/model"
)

// inboxRows holds the rows that have items, or may come to have one.
type inboxRows map[model.SessionKey]heardRow

// heardRow is a row, and when this process first saw it with that last event.
type heardRow struct {
	*model.Row
	heard time.Time
}

func (rows inboxRows) apply(update model.Update, now time.Time) {
	for _, key := range update.Removed {
		delete(rows, key)
	}
	for _, r := range update.Rows {
		switch old, known := rows[r.Key()]; {
		case !inbox.Concerns(r):
			delete(rows, r.Key())
		case known && old.LastEvent.Equal(r.LastEvent):
			rows[r.Key()] = heardRow{r, old.heard}
		default:
			rows[r.Key()] = heardRow{r, now}
		}
	}
}

// items appends the items of the rows that can be believed. Stale ones are covered by their source's own item.
func (rows inboxRows) items(items []inbox.Item, now time.Time, silence time.Duration) []inbox.Item {
	for _, r := range rows {
		if r.Link.State != model.Stale && !r.Unread {
			items = inbox.Items(items, r.Row, r.sessionTime(now), silence)
		}
	}
	return items
}

// sessionTime is now, unless the session's clock is provably ahead: no event is made after it is heard.
// So a silence is noticed even where a source does not say what time it has.
func (r heardRow) sessionTime(now time.Time) time.Time {
	return now.Add(max(0, r.LastEvent.Sub(r.heard)))
}
