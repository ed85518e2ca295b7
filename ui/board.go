package ui

import (
	"time"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// settleTime is the longest that the cursor waits at the top for the first rows to find their order.
const settleTime = 3 * time.Second

// boardScreen is the list of sessions.
type boardScreen struct {
	*console
	// The cursor is a session, and index is only where that session is now.
	cursor    model.SessionKey
	index     int
	top, page int
	firstRows time.Time
	settled   bool
	marked    map[model.SessionKey]bool
	// drawn holds the session on each line of the last view.
	drawn []model.SessionKey
}

func (b *boardScreen) row() *model.Row { return b.fleet.rows[b.cursor] }

func (b *boardScreen) refresh() {
	if _, shown := b.fleet.find(b.fleet.rows[b.created]); shown {
		b.cursor, b.created, b.settled = b.created, model.SessionKey{}, true
	}
	at, found := b.fleet.find(b.row())
	if !b.settled && len(b.fleet.rows) > 0 {
		if b.firstRows.IsZero() {
			b.firstRows = time.Now()
		}
		listed := true
		for _, h := range b.health {
			listed = listed && (h.Listed || h.Problem != "")
		}
		at, found, b.settled = 0, true, listed && b.fleet.tally.unread == 0 || time.Since(b.firstRows) > settleTime
	}
	if !found {
		at = b.index
	}
	b.moveTo(at)
}

func (b *boardScreen) moveTo(index int) {
	if len(b.fleet.shown) == 0 {
		b.cursor, b.index = model.SessionKey{}, 0
		return
	}
	b.cursor = b.fleet.shown[max(0, min(index, len(b.fleet.shown)-1))].Key()
	b.fleet.hold(b.cursor)
	b.index, _ = b.fleet.find(b.row())
}

func (b *boardScreen) click(y int) {
	if y < 0 || y >= len(b.drawn) {
		return
	}
	if at, found := b.fleet.find(b.fleet.rows[b.drawn[y]]); found && b.drawn[y] == b.cursor {
		b.openLog(b.cursor)
	} else if found {
		b.settled = true
		b.moveTo(at)
	}
}

func (b *boardScreen) press(p press) {
	b.settled = b.settled || len(b.fleet.rows) > 0
	action := b.action(p, keys.Board, keys.Session)
	if lines, moves := movement(action, b.page, len(b.fleet.shown)); moves {
		b.moveTo(b.index + lines)
		return
	}
	switch row := b.row(); action {
	case keys.Open:
		if row != nil {
			b.openLog(b.cursor)
		}
	case keys.Back:
		if len(b.marked) == 0 {
			_ = b.fleet.setFilter("") // The empty filter always parses.
		}
		b.marked = nil
		b.refresh()
	case keys.Find:
		b.askFilter()
	case keys.Sort:
		b.reorder(&b.fleet.order.sort, len(sortNames))
	case keys.Group:
		b.reorder(&b.fleet.order.group, len(groupNames))
	case keys.Mark, keys.MarkAll:
		b.mark(action == keys.MarkAll)
	case keys.Pause, keys.End, keys.DenyMarked:
		if len(b.marked) > 0 || action == keys.DenyMarked {
			b.bulk(action)
			return
		}
		fallthrough
	default:
		b.act(action, row)
	}
}

func (b *boardScreen) reorder(choice *int, choices int) {
	*choice = (*choice + 1) % choices
	b.fleet.sort()
	b.refresh()
}

func (b *boardScreen) mark(all bool) {
	if b.row() == nil || !b.writable() {
		return
	}
	if b.marked == nil {
		b.marked = map[model.SessionKey]bool{}
	}
	if all {
		for _, r := range b.fleet.shown {
			b.marked[r.Key()] = true
		}
		return
	}
	if b.marked[b.cursor] = !b.marked[b.cursor]; !b.marked[b.cursor] {
		delete(b.marked, b.cursor)
	}
	b.moveTo(b.index + 1)
}

func (b *boardScreen) askFilter() {
	before := b.fleet.filterText
	apply := func(text string) error {
		err := b.fleet.setFilter(text)
		b.refresh()
		return err
	}
	b.ask(&askDialog{
		title: "Filter", help: "Words, state:, agent:, source:, tool: or cost>2. A ! in front turns one round.", verb: "keep",
		changed: func(text string) { _ = apply(text) }, // A half-typed term is no mistake yet.
		cancel:  func() { _ = apply(before) },
		submit:  func(d *askDialog, text string) { d.finish(apply(text)) },
	}, before)
}
