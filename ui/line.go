package ui

import (
	"strings"

	"blaiseboard/internal/text/safetext"
)

// line builds one screen line. It is the only way that text reaches the
// screen, so everything shown is safe, and nothing runs past the edge.
type line struct {
	text strings.Builder
	room int
	// over, if set, paints the whole line, whatever its parts ask for.
	over *paint
}

func newLine(width int) *line { return &line{room: width} }

// highlighted starts a line that is all in one paint if on is set.
func highlighted(width int, on bool, p paint) *line {
	l := newLine(width)
	if on {
		l.over = &p
	}
	return l
}

func (l *line) put(p paint, safe string) *line {
	if l.over != nil || safe == "" {
		p = plainText
	}
	l.text.WriteString(p.before)
	l.text.WriteString(safe)
	l.text.WriteString(p.after)
	l.room -= safetext.Width(safe)
	return l
}

// add appends text, cut to the room that is left.
func (l *line) add(p paint, text string) *line { return l.put(p, safetext.Cut(text, l.room)) }

// column appends text in exactly width columns, then a space.
func (l *line) column(p paint, text string, width int) *line {
	return l.put(p, safetext.Fit(text, min(width, l.room))).gap(1)
}

// columnRight is column with the text at the right.
func (l *line) columnRight(p paint, text string, width int) *line {
	return l.put(p, safetext.FitRight(text, min(width, l.room))).gap(1)
}

func (l *line) gap(n int) *line { return l.put(plainText, strings.Repeat(" ", max(0, min(n, l.room)))) }

// right puts text at the right edge, if it fits.
func (l *line) right(p paint, text string) *line {
	if width := safetext.Width(safetext.Line(text)); width < l.room {
		l.gap(l.room-width).add(p, text)
	}
	return l
}

// rule fills the rest of the line.
func (l *line) rule(p paint) *line { return l.put(p, strings.Repeat("─", max(0, l.room))) }

func (l *line) String() string {
	if l.over != nil {
		return l.over.before + l.gap(l.room).text.String() + l.over.after
	}
	return l.text.String()
}

// fill makes lines exactly height long.
func fill(lines []string, height int) []string {
	height = max(height, 0)
	return append(lines[:min(len(lines), height):min(len(lines), height)], make([]string, max(0, height-len(lines)))...)
}

// paragraph wraps text after a label, in at most limit lines, or any number for 0.
func paragraph(width int, labelPaint paint, label string, p paint, text string, limit int) []string {
	indent := safetext.Width(label) + 1
	room := width - indent - 1
	if most := 4 * limit * room; limit > 0 && len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	rows := safetext.Wrap(text, room)
	if limit > 0 && len(rows) > limit {
		rows = shorten(rows, limit, room)
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		if l := newLine(width).gap(1); i == 0 {
			lines[i] = l.add(labelPaint, label).add(p, row.Text).String()
		} else {
			lines[i] = l.gap(indent-1).add(p, row.Text).String()
		}
	}
	return lines
}

// shorten keeps limit rows of more, and ends the last with an ellipsis.
func shorten(rows []safetext.Segment, limit, width int) []safetext.Segment {
	last := &rows[limit-1]
	if rows[limit].Continued {
		last.Text += rows[limit].Text
	}
	last.Text = safetext.Cut(last.Text+"…", width)
	return rows[:limit]
}

// prose is a paragraph with no label and no limit.
func prose(width int, p paint, text string) []string { return paragraph(width, p, "", p, text, 0) }

// heading is a rule with a title in it.
func (c *console) heading(width int, p paint, title string) string {
	if title == "" {
		return newLine(width).rule(c.theme.dim).String()
	}
	return newLine(width).add(c.theme.dim, "─ ").add(p, title).gap(1).rule(c.theme.dim).String()
}

// meter is a bar that is filled to a share of its width.
func meter(share float64, width int) string {
	filled := int(max(0, min(share, 1))*float64(width) + 0.5)
	return strings.Repeat("━", filled) + strings.Repeat("·", width-filled)
}
