package threads

import (
	"cmp"
	"sort"
	"strconv"
	"time"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/tab"
	"blaiseboard/ui/internal/text"
)

const timeWidth, callsWidth, costWidth = 6, 5, 10

// layout holds the widths of the columns that vary. One of no width is left out.
type layout struct{ name, state, calls, lane int }

func layoutFor(width int) layout {
	l := layout{name: min(36, width*3/10), state: 14}
	if width < render.NarrowBelow {
		l.state = 1
	}
	if width >= 100 {
		l.calls = callsWidth
	}
	l.lane = width - l.name - l.state - l.calls - min(l.calls, 1) - timeWidth - costWidth - 6
	return l
}

// axis returns the times at the ends of every lane.
func (t *threads) axis() (from, to time.Time) {
	from, to = t.Digest.Usage.First, t.Digest.Usage.Last
	if now := t.Row.AtSource(t.Env.Now()); t.Row.State.Busy() && t.Row.Can(model.RecordEveryStop) && now.After(to) {
		to = now
	}
	return from, to
}

func (t *threads) View(width, height int) []*text.Line {
	t.catchUp()
	l := layoutFor(width - 1)
	from, to := t.axis()
	headings := text.NewLine(width).Gap(2).Column(text.Dim, "THREAD", l.name).Column(text.Dim, "STATE"[:min(5, l.state)], l.state).
		ColumnRight(text.Dim, "TIME", timeWidth)
	if l.calls > 0 {
		headings.ColumnRight(text.Dim, "CALLS", l.calls)
	}
	headings.ColumnRight(text.Dim, "COST", costWidth).Add(text.Dim, tab.Axis(from, to, l.lane))
	lines := append([]*text.Line{headings}, t.list.View(width, height-1, "")...)
	if len(t.tree) == 1 {
		lines = append(append(lines, nil), t.Empty(width, "It has started no sub-agent and no workflow run.")...)
	}
	return lines
}

func (t *threads) Lines(item, width int) []*text.Line {
	l, thread := layoutFor(width), t.tree[item]
	from, to := t.axis()
	name, state := text.Plain.Span(cmp.Or(thread.Name, thread.ID)), thread.State
	switch {
	case item == 0:
		name, state = text.Bold.Span(cmp.Or(t.Row.Agent, "main")), t.Row.State
	case thread.IsRun:
		name.Text = "run: " + name.Text
	}
	badge, worked, calls := render.Badge(state), "", ""
	if l.state == 1 {
		badge = render.Glyph(state)
	}
	if len(thread.Spans) > 0 {
		worked = humanize.Duration(thread.WorkedBy(to))
	}
	if !thread.IsRun {
		calls = strconv.Itoa(thread.Calls)
	}
	line := text.NewLine(width).Gap(1).SpanColumn([]text.Span{text.Dim.Span(thread.branches), name}, l.name).
		Column(render.StateStyle(state), badge, l.state).ColumnRight(text.Dim, worked, timeWidth)
	if l.calls > 0 {
		line.ColumnRight(text.Dim, calls, l.calls)
	}
	line.ColumnRight(text.Plain, t.cost(item), costWidth)
	return []*text.Line{line.AddSpans(lane(thread.Spans, from, to, l.lane)...)}
}

// cost gives tokens where the source gives no price. A run's is that of its threads.
func (t *threads) cost(item int) string {
	thread := t.tree[item]
	cost, tokens := t.listed[thread.ID].Cost, thread.Tokens
	if item == 0 {
		cost = t.listed[""].Cost
	}
	if thread.IsRun {
		cost, tokens = t.costOfRun(item)
	}
	switch {
	case cost.Known:
		return cost.Cents.String()
	case tokens != model.Tokens{}:
		return humanize.Short(tokens.In()+tokens.Output) + " tok"
	}
	return "?"
}

func (t *threads) costOfRun(item int) (cost model.Amount, tokens model.Tokens) {
	members, priced := 0, 0
	for _, thread := range t.tree[item+1:] {
		if thread.Run != t.tree[item].ID {
			break
		}
		members++
		tokens.Add(thread.Tokens)
		if own := t.listed[thread.ID].Cost; own.Known {
			cost.Cents += own.Cents
			priced++
		}
	}
	cost.Known = members > 0 && priced == members
	return cost, tokens
}

// lane marks each cell of the axis in which a thread worked at all.
func lane(spans []facts.Span, from, to time.Time, width int) (cells []text.Span) {
	if len(spans) == 0 || width < 1 {
		return nil
	}
	step := max(1, to.Sub(from)/time.Duration(width))
	for i := range width {
		start := from.Add(time.Duration(i) * step)
		next := sort.Search(len(spans), func(n int) bool { return spans[n].To.IsZero() || !spans[n].To.Before(start) })
		cell := text.Dim.Span("·")
		if next < len(spans) && (spans[next].From.Before(start.Add(step)) || i == width-1) {
			cell = text.Busy.Span("━")
		}
		if last := len(cells) - 1; last >= 0 && cells[last].Style == cell.Style {
			cells[last].Text += cell.Text
		} else {
			cells = append(cells, cell)
		}
	}
	return cells
}
