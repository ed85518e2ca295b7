package root

import (
	"cmp"
	"fmt"
	"slices"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/model"
)

// inboxCount counts the inbox by session, so that an update costs no more than its own rows.
type inboxCount struct {
	bySession map[model.SessionKey]int
	total     int
}

func (c *inboxCount) set(key model.SessionKey, count int) {
	c.total += count - c.bySession[key]
	if count == 0 {
		delete(c.bySession, key)
	} else {
		c.bySession[key] = count
	}
}

// countInbox counts again from the start, as time and snoozes change the inbox too.
func (r *Root) countInbox() {
	r.inbox = inboxCount{}
	r.recountInbox(model.Update{Rows: append(r.fleet.Concerning(), r.facts.Turns.Open(r.facts.Now)...)})
}

// SetAway says whether the terminal has lost the focus. A session that is left open meanwhile is not being read.
func (r *Root) SetAway(away bool) { r.away = away }

func (r *Root) see(row *model.Row) {
	if r.config.Desk.Unseen(row) {
		r.config.Desk.See(row)
		r.recountInbox(model.Update{Rows: []*model.Row{cmp.Or(r.fleet.Row(row.Key()), row)}})
	}
}

func (r *Root) recountInbox(update model.Update) {
	env := r.Env()
	count := func(items []inbox.Item) int { return len(slices.DeleteFunc(items, env.PutAside)) }
	if r.inbox.bySession == nil {
		r.inbox.bySession = map[model.SessionKey]int{}
	}
	for _, key := range update.Removed {
		r.inbox.set(key, 0)
	}
	var items []inbox.Item
	for _, row := range update.Rows {
		items = inbox.Items(items[:0], row, env.Now(), env.Silence())
		items = r.facts.Turns.ItemOf(items, row, env.Now())
		r.inbox.set(row.Key(), count(items))
	}
	r.facts.InboxCount = r.inbox.total + count(r.fleet.SourceItems(nil))
	r.showTitle()
}

func (r *Root) showTitle() {
	title := "blaiseboard"
	if r.facts.InboxCount > 0 {
		title = fmt.Sprintf("(%d) blaiseboard", r.facts.InboxCount)
	}
	if title != r.title {
		r.title = title
		r.config.Host.SetTitle(title)
	}
}
