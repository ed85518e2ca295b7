package desk

import (
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/operator/inbox"
)

func announced(m *marks) times { return m.Announced }

// sharedID is an item's id in every process, whatever each calls its source.
func (d *Desk) sharedID(item inbox.Item) string {
	source, known := d.sources[item.Row.Source]
	if !known {
		return item.ID
	}
	return source.address + strings.TrimPrefix(item.ID, item.Row.Source)
}

// announce sends notifications for the items that no desk has announced, apart from those that came before the first
// start.
func (d *Desk) announce(items []inbox.Item) {
	fresh := slices.DeleteFunc(items, func(item inbox.Item) bool { return !d.isNews(item) })
	if d.options.Command == "" {
		fresh = d.claimNotices(fresh...)
	} else {
		fresh = d.enqueue(fresh)
	}
	if len(fresh) > 0 && d.options.Alert != nil {
		d.options.Alert(alertText(fresh))
	}
}

func (d *Desk) isNews(item inbox.Item) bool {
	joined, source := item.Joined(d.options.Silence), d.sources[item.Row.Source]
	return read(d.store, func(m *marks) bool {
		if !item.Since.IsZero() && joined.Before(m.Watched[source.identity]) {
			return false
		}
		// Version 1 of the file used the item's own id as the key.
		return m.Announced[d.sharedID(item)].IsZero() && m.Announced[item.ID].IsZero() && m.Dismissed[item.ID].IsZero()
	})
}

// claimNotices returns the items that this desk, and no other, is to announce.
func (d *Desk) claimNotices(items ...inbox.Item) []inbox.Item {
	won := d.claim(announced, items, time.Time.IsZero)
	if d.options.OnNotice != nil {
		for _, item := range won {
			d.options.OnNotice(item)
		}
	}
	return won
}

// claim is [store.claim] for items.
func (d *Desk) claim(table func(*marks) times, items []inbox.Item, free func(time.Time) bool) (won []inbox.Item) {
	ids, byID := make([]string, 0, len(items)), make(map[string]inbox.Item, len(items))
	for _, item := range items {
		id := d.sharedID(item)
		if _, twice := byID[id]; !twice {
			ids, byID[id] = append(ids, id), item
		}
	}
	for _, id := range d.store.claim(table, ids, free) {
		won = append(won, byID[id])
	}
	return won
}

// renewMarks keeps the marks of items that are still there from being forgotten.
func (d *Desk) renewMarks(items []inbox.Item, now time.Time) {
	renew := func(table func(*marks) times, id string) {
		at := read(d.store, func(m *marks) time.Time { return table(m)[id] })
		if !at.IsZero() && now.Sub(at) > keepMarks/2 {
			d.store.change(func(m *marks) { table(m)[id] = now })
		}
	}
	for _, item := range items {
		renew(announced, d.sharedID(item))
		renew(announced, item.ID)
		renew(func(m *marks) times { return m.Dismissed }, item.ID)
	}
}
