package ui

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// piece is a bit of text in one paint.
type piece struct {
	paint paint
	text  string
}

func widthOf(pieces []piece) (width int) {
	for _, p := range pieces {
		width += safetext.Width(safetext.Line(p.text))
	}
	return width
}

func (l *line) addAll(pieces []piece) *line {
	for _, p := range pieces {
		l.add(p.paint, p.text)
	}
	return l
}

// header names the sources, counts sessions by state, and says what is wrong.
func (c *console) header() []string {
	if c.training != nil && !c.training.onShift {
		return []string{newLine(c.width).add(c.theme.banner, " DRILL ").gap(1).add(plainText, c.training.progress()).String()}
	}
	lines := []string{c.titleLine(), c.countsLine()}
	limit := max(1, min(3, c.height/8))
	for _, h := range c.health {
		if h.Problem != "" && len(lines) < 2+limit {
			lines = append(lines, paragraph(c.width, c.theme.danger, safetext.Cut(h.Name, 16)+": ", c.theme.danger, h.Problem, 2+limit-len(lines))...)
		}
	}
	if c.problem != "" {
		lines = append(lines, paragraph(c.width, plainText, "", c.theme.danger, c.problem, min(limit, 2))...)
	}
	return lines
}

func (c *console) titleLine() string {
	t, tally := &c.theme, &c.fleet.tally
	name := []piece{{t.bold, " blaiseboard"}}
	var rest []piece
	switch {
	case c.player != nil:
		name, rest = nil, []piece{{t.banner, " REPLAY "}, {t.dim, " nothing can be sent"}}
	case c.training != nil:
		name, rest = nil, []piece{{t.banner, " DRILL "}, {plainText, " " + c.training.progress()}}
	}
	for _, h := range c.health {
		rest = append(rest, piece{plainText, "  " + h.Name + " "}, c.linkHealth(h))
	}
	if tally.stale > 0 {
		rest = append(rest, piece{t.warning, fmt.Sprintf("  %d stale", tally.stale)})
	}
	if c.options.ReadOnly {
		rest = append(rest, piece{t.warning, "  read-only"})
	}
	if tally.scripted > 0 {
		rest = append(rest, piece{t.dim, "  scripted agents"})
	}
	spent := c.spendWords()
	// The product's name is the first thing to give way, and then the longer ways to say the spend.
	if widthOf(name)+widthOf(rest)+len(spent[len(spent)-1])+2 > c.width && name != nil && len(rest) > 0 {
		name, rest[0].text = nil, rest[0].text[1:]
	}
	l := newLine(c.width).addAll(name).addAll(rest)
	for _, words := range spent {
		if len(words)+2 <= l.room {
			return l.right(plainText, words+" ").String()
		}
	}
	return l.String()
}

func (c *console) linkHealth(h model.Health) piece {
	switch {
	case h.Problem != "" && h.Listed:
		return piece{c.theme.danger, "✗ down " + humanize.Since(h.Since, time.Now())}
	case h.Problem != "":
		return piece{c.theme.danger, "✗ down"}
	case !h.Listed:
		return piece{c.theme.warning, "○ connecting"}
	}
	return piece{c.theme.good, "● live"}
}

// spendWords says the fleet's spend in ever fewer words. Each owns up to unknown costs.
func (c *console) spendWords() []string {
	tally := &c.fleet.tally
	if tally.costUnknown == len(c.fleet.rows) {
		return []string{""}
	}
	total, long, short, rate := tally.cost.String(), "", "", ""
	if tally.costUnknown > 0 {
		long, short = fmt.Sprintf(" + %d unknown", tally.costUnknown), "+?"
	}
	if perHour, known := c.fleet.spend.perHour(c.now()); known && c.player == nil {
		rate = "  " + perHour.String() + "/h"
	}
	return []string{"spent " + total + long + rate, "spent " + total + long, total + long, total + short}
}

// countsLine gives words to as many states as fit, the most urgent first.
func (c *console) countsLine() string {
	type count struct {
		paint        paint
		short, words string
	}
	var counts []count
	for _, state := range model.States() {
		if n := c.fleet.tally.states[state]; n > 0 {
			counts = append(counts, count{c.theme.ofState(state), glyphs[state] + strconv.Itoa(n), state.Words()})
		}
	}
	room := c.width - 1
	var unread []piece
	if n := c.fleet.tally.unread; n > 0 {
		unread = []piece{{c.theme.warning, fmt.Sprintf("%d not read yet  ", n)}}
	}
	gap := "  "
	for _, n := range counts {
		room -= safetext.Width(n.short) + len(gap)
	}
	if room -= widthOf(unread); room < 14 {
		room, gap = room+len(counts), " "
	}
	l := newLine(c.width).gap(1).addAll(unread)
	for _, n := range counts {
		if room -= len(n.words) + 1; room >= 0 {
			n.short += " " + n.words
		}
		l.add(n.paint, n.short).gap(len(gap))
	}
	return l.String()
}

// linkWords says what is wrong with a row's link, or "".
func (c *console) linkWords(r *model.Row) string {
	switch r.Link.State {
	case model.Stale:
		return "stale " + cmp.Or(humanize.Since(r.Link.Since, c.now()), "from the start")
	case model.CatchingUp:
		if !r.Unread {
			return string(model.CatchingUp)
		}
	default:
	}
	return ""
}
