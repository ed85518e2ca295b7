package ui

import (
	"slices"
	"time"

	"blaiseboard/internal/operator/filter"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/model"
)

// fleet keeps the rows in order, and their totals. A change costs about the
// same whether there are a hundred rows or ten thousand.
type fleet struct {
	rows map[model.SessionKey]*model.Row
	// shown holds the rows that pass the filter, in order.
	shown      []*model.Row
	concerning map[model.SessionKey]*model.Row
	order      ordering
	filter     filter.Filter
	filterText string
	// held stays on show whatever the filter says, so that no row vanishes from under the cursor.
	held  model.SessionKey
	tally tally
	spend spend
}

// tally counts rows.
type tally struct {
	states                           map[model.State]int
	unread, stale, scripted, runners int
	// behind counts the rows that may have a call which the board does not know of.
	behind      int
	cost        model.Cents
	costUnknown int
}

func (t *tally) count(r *model.Row, n int) {
	add := func(counter *int, applies bool) {
		if applies {
			*counter += n
		}
	}
	add(&t.behind, r.State != model.Terminated && mayVoidUnseen(r))
	unread := r.Unread && r.State == model.Unknown
	if add(&t.unread, unread); !unread {
		t.states[r.State] += n
	}
	add(&t.stale, r.Link.State == model.Stale)
	add(&t.scripted, r.Scripted)
	add(&t.runners, r.Runner)
	add(&t.costUnknown, !r.Cost.Known)
	t.cost += model.Cents(n) * r.Cost.Cents
}

func newFleet() *fleet {
	return &fleet{
		rows: map[model.SessionKey]*model.Row{}, concerning: map[model.SessionKey]*model.Row{},
		tally: tally{states: map[model.State]int{}},
	}
}

// apply reports whether anything changed that the inbox depends on.
func (f *fleet) apply(update model.Update, now time.Time) (stirred bool) {
	// Past this many changes, one sort is cheaper than moving each row.
	wholesale := len(update.Rows)+len(update.Removed) > 32+len(f.shown)/8
	for _, key := range update.Removed {
		f.replace(key, nil, !wholesale)
	}
	for _, r := range update.Rows {
		old := f.rows[r.Key()]
		stirred = stirred || old == nil || old.State != r.State || len(old.Waiting) != len(r.Waiting) || len(old.Sent) != len(r.Sent)
		f.spend.note(old, r, now)
		f.replace(r.Key(), r, !wholesale)
	}
	if wholesale {
		f.sort()
	}
	return stirred || len(update.Removed) > 0
}

func (f *fleet) replace(key model.SessionKey, r *model.Row, keepOrder bool) {
	old := f.rows[key]
	if old != nil {
		f.tally.count(old, -1)
		delete(f.rows, key)
		delete(f.concerning, key)
	}
	if r != nil {
		f.tally.count(r, 1)
		if f.rows[key] = r; inbox.Concerns(r) {
			f.concerning[key] = r
		}
	}
	if !keepOrder {
		return
	}
	show := r != nil && f.shows(r)
	if at, found := f.find(old); found && show && f.order.compare(old, r) == 0 {
		f.shown[at] = r
		return
	} else if found {
		f.shown = slices.Delete(f.shown, at, at+1)
	}
	if show {
		at, _ := f.find(r)
		f.shown = slices.Insert(f.shown, at, r)
	}
}

func (f *fleet) shows(r *model.Row) bool { return f.filter.Match(r) || r.Key() == f.held }

// find returns where a row is on show, or where it would be.
func (f *fleet) find(r *model.Row) (int, bool) {
	if r == nil {
		return 0, false
	}
	return slices.BinarySearchFunc(f.shown, r, f.order.compare)
}

func (f *fleet) sort() {
	f.shown = f.shown[:0]
	for _, r := range f.rows {
		if f.shows(r) {
			f.shown = append(f.shown, r)
		}
	}
	slices.SortFunc(f.shown, f.order.compare)
}

// hold keeps one row on show, and lets the last one go.
func (f *fleet) hold(key model.SessionKey) {
	last := f.held
	if f.held = key; last != key && len(f.filter) > 0 {
		f.replace(last, f.rows[last], true)
	}
}

func (f *fleet) setFilter(text string) error {
	parsed, err := filter.Parse(text)
	if err == nil {
		f.filter, f.filterText, f.held = parsed, text, model.SessionKey{}
		f.sort()
	}
	return err
}
