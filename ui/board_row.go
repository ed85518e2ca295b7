package ui

import (
	"cmp"
	"strings"

	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

const (
	stateWidth = 16
	ageWidth   = 3
	costWidth  = 12
	meterWidth = 8
	envWidth   = 6
	// quietAfter is how long a running session is silent before its row says so.
	quietAfter = 5
)

// rowLayout holds the columns' widths. A column of no width is left out.
type rowLayout struct {
	// lines is 2 where the terminal is too narrow for a row on one.
	lines                                 int
	title, why, agent, source, env, meter int
}

func (b *boardScreen) layoutFor(width int) rowLayout {
	runners := b.fleet.tally.runners > 0
	if width < 72 {
		l := rowLayout{lines: 2, title: width - 2 - (stateWidth + 1) - (ageWidth + 2), why: width - 4 - (costWidth + 2)}
		if runners {
			l.env, l.why = 1, l.why-2
		}
		return l
	}
	l := rowLayout{lines: 1}
	rest := width - 2 - (stateWidth + 1) - (ageWidth + 1) - (costWidth + 1) - 2
	take := func(column *int, n int, fits bool) {
		if fits {
			*column, rest = n, rest-n-1
		}
	}
	take(&l.agent, min(22, width/7), width >= 96)
	take(&l.source, 10, width >= 110 && len(b.health) > 1)
	take(&l.env, envWidth, width >= 120 && runners)
	take(&l.env, 1, width < 120 && runners)
	take(&l.meter, meterWidth, width >= 130)
	l.title = min(rest*47/100, 48)
	l.why = rest - l.title
	return l
}

func (l rowLayout) headings(c *console, width int) string {
	dim := c.theme.dim
	out := newLine(width).gap(2).column(dim, "STATE", stateWidth).column(dim, "TITLE", l.title)
	if l.lines == 2 {
		return out.columnRight(dim, "FOR", ageWidth).String()
	}
	out.column(dim, "WHY", l.why).optional(dim, "AGENT", l.agent).optional(dim, "SOURCE", l.source).optional(dim, "ENV"[:min(3, l.env)], l.env)
	return out.columnRight(dim, "FOR", ageWidth).columnRight(dim, "COST/CAP", costWidth).String()
}

func (l *line) optional(p paint, text string, width int) *line {
	if width == 0 {
		return l
	}
	return l.column(p, text, width)
}

// pieces lays out pieces in exactly width columns, then a space.
func (l *line) pieces(pieces []piece, width int) *line {
	spare := l.room - min(width, l.room)
	l.room -= spare
	l.addAll(pieces).gap(l.room)
	l.room = spare
	return l.gap(1)
}

func (b *boardScreen) rowLines(r *model.Row, layout rowLayout, width int) []string {
	t := &b.theme
	selected := r.Key() == b.cursor
	cursor, mark, titlePaint := " ", " ", plainText
	if selected {
		cursor = "▸"
	}
	switch {
	case b.marked[r.Key()]:
		mark = "+"
	case b.options.Desk != nil && b.options.Desk.Unseen(r):
		mark, titlePaint = "•", t.bold
	case r.State == model.Terminated:
		titlePaint = t.dim
	}
	costPaint := t.dim
	if nearCap(r) {
		costPaint = t.attention
	}
	age, why := humanize.Since(r.Since, b.now()), b.why(r)
	out := highlighted(width, selected, t.selected).add(t.bold, cursor+mark).
		column(t.ofRow(r), badge(r.State), stateWidth).column(titlePaint, titleOf(r), layout.title)
	if layout.lines == 2 {
		second := highlighted(width, selected, t.selected).gap(4).pieces(why, layout.why).
			optional(t.dim, layout.environment(r), layout.env).columnRight(costPaint, costWords(r), costWidth)
		return []string{out.columnRight(t.dim, age, ageWidth).String(), second.String()}
	}
	out.pieces(why, layout.why).optional(t.dim, r.Agent, layout.agent).optional(t.dim, r.Source, layout.source).
		optional(t.dim, layout.environment(r), layout.env).
		columnRight(t.dim, age, ageWidth).columnRight(costPaint, costWords(r), costWidth)
	if share, known := capShare(r); known && layout.meter > 0 {
		out.add(costPaint, meter(share, layout.meter))
	}
	return []string{out.String()}
}

// environment is a word where there is room for one, and otherwise a sign.
func (l rowLayout) environment(r *model.Row) string {
	switch state := r.Environment.State; {
	case l.env > 1:
		return string(state)
	case state == model.EnvironmentActive:
		return "▪"
	case state == model.EnvironmentPaused:
		return "▫"
	}
	return ""
}

// wholeWhy is why, and then the state of the environment, for a line with room to spare.
func (c *console) wholeWhy(r *model.Row) []piece {
	if r.Environment.State == "" {
		return c.why(r)
	}
	return append(c.why(r), piece{c.theme.dim, " · environment " + string(r.Environment.State)})
}

// why is a row's reason, after whatever qualifies it.
func (c *console) why(r *model.Row) []piece {
	t := &c.theme
	var pieces []piece
	qualify := func(p paint, text string) {
		if text != "" {
			pieces = append(pieces, piece{p, text}, piece{t.dim, " · "})
		}
	}
	qualify(t.warning, c.linkWords(r))
	reason := piece{t.dim, r.Reason}
	switch quiet := c.now().Sub(r.LastEvent); {
	case r.State == model.Running && r.Preview != "":
		reason.text = "writing"
	case r.State == model.Running && !r.LastEvent.IsZero() && quiet >= c.options.Silence:
		qualify(t.warning, "silent "+humanize.Age(quiet))
	case r.State == model.Running && !r.LastEvent.IsZero() && quiet.Seconds() >= quietAfter:
		qualify(t.dim, "silent "+humanize.Age(quiet))
	case len(r.Waiting) > 0 && len(r.Sent) >= len(r.Waiting):
		qualify(t.good, "answer sent")
	case len(r.Waiting) > 0 && r.Waiting[0].DeniedBefore:
		qualify(t.danger, "denied before")
		fallthrough
	case len(r.Waiting) > 0, r.Error != nil:
		reason.paint = plainText
	case len(r.Warnings) > 0 && r.State == model.Finished:
		reason.paint = t.warning
	}
	return append(pieces, reason)
}

// costWords is cost against cap. A ! is the warning that needs no colour.
func costWords(r *model.Row) string {
	short := func(c model.Cents) string {
		if text := c.String()[1:]; c < 10_00 || c < 100_00 && c%100 != 0 {
			return text
		}
		return strings.TrimSuffix((c + 50 - (c+50)%100).String()[1:], ".00")
	}
	text := "?"
	if r.Cost.Known {
		text = "$" + short(r.Cost.Cents)
	}
	if r.Cap.Set {
		text += "/" + short(r.Cap.Cents)
	}
	if nearCap(r) {
		return "!" + text
	}
	return text
}

// identity names a session in full: its title, agent, source and id, as far as they fit.
func (c *console) identity(r *model.Row, width int) string {
	agent := r.Agent
	if r.Scripted && !strings.Contains(strings.ToLower(agent), "scripted") {
		agent = strings.TrimSpace(agent + " (scripted)")
	}
	source := ""
	if len(c.health) > 1 {
		source = r.Source
	}
	l := newLine(width).gap(1).add(c.theme.bold, safetext.Cut(titleOf(r), max(width*2/3, width-len(agent)-4)))
	for i, fact := range []string{agent, source, r.ID} {
		if fact != "" && fact != cmp.Or(r.Title, r.ID) && (i == 0 || len(fact)+3 <= l.room) {
			l.add(c.theme.dim, " · "+fact)
		}
	}
	return l.String()
}
