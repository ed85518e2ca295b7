package text

import (
	"slices"
	"strings"

	"blaiseboard/internal/text/safetext"
)

// minWrapWidth holds the widest letter with all that may join it.
const minWrapWidth = 12

// Row is one row of wrapped text.
type Row struct {
	Line *Line
	// Continued is set where the row goes on from the last, with no line break in the text.
	Continued bool
}

// Wrap breaks spans into rows of at most width columns, at each newline and where
// a line is too long. It drops nothing, not even the spaces at a break.
func Wrap(spans []Span, width int) []Row {
	width = max(width, minWrapWidth)
	var rows []Row
	for _, line := range SplitLines(spans) {
		for i := range line {
			line[i].Text = safetext.Line(line[i].Text)
		}
		rest := Join(line)
		for continued := false; !continued || rest != ""; continued = true {
			n := safetext.Break(rest, width)
			row := &Line{width: width, room: width - safetext.Width(rest[:n])}
			row.spans, line = SplitAt(line, n)
			rows, rest = append(rows, Row{row, continued}), rest[n:]
		}
	}
	return rows
}

// SplitLines splits spans at each newline. There is always one line more than there are newlines.
func SplitLines(spans []Span) [][]Span {
	lines := [][]Span{nil}
	for _, span := range spans {
		for rest, more := span.Text, true; more; {
			var part string
			part, rest, more = strings.Cut(rest, "\n")
			last := len(lines) - 1
			if part != "" {
				lines[last] = append(lines[last], span.Style.Span(part))
			}
			if more {
				lines = append(lines, nil)
			}
		}
	}
	return lines
}

// SplitAt splits spans after n bytes of their text. The tail reuses the spans' memory.
func SplitAt(spans []Span, n int) (head, tail []Span) {
	for n > 0 && len(spans) > 0 {
		first := &spans[0]
		if len(first.Text) > n {
			head = append(head, first.Style.Span(first.Text[:n]))
			first.Text = first.Text[n:]
			break
		}
		head = append(head, *first)
		n -= len(first.Text)
		spans = spans[1:]
	}
	return head, spans
}

// Restyle returns spans with some ranges of their bytes in another style. The ranges are in order.
func Restyle(spans []Span, ranges []Range, style Style) []Span {
	var restyled []Span
	rest, at := slices.Clone(spans), 0
	for _, r := range ranges {
		var before, inside []Span
		from := max(r.From, at)
		before, rest = SplitAt(rest, from-at)
		inside, rest = SplitAt(rest, r.To-from)
		restyled = append(append(restyled, before...), style.Span(Join(inside)))
		at = max(from, r.To)
	}
	return append(restyled, rest...)
}

// Range is the bytes from From up to, but not including, To.
type Range struct{ From, To int }

// Paragraph wraps text after a label, in at most limit lines, or any number for 0.
func Paragraph(width int, label, body Span, limit int) []*Line {
	indent := Width(label) + 1
	room := width - indent - 1
	// No more than this can show, so a huge text costs nothing.
	if most := 4 * limit * max(room, 1); limit > 0 && len(body.Text) > most {
		body.Text = strings.ToValidUTF8(body.Text[:most], "") + "…"
	}
	rows := safetext.Wrap(body.Text, room)
	if limit > 0 {
		rows = Shorten(rows, limit, room)
	}
	lines := make([]*Line, len(rows))
	for i, row := range rows {
		line := NewLine(width).Gap(1)
		if i == 0 {
			line.AddSpans(label)
		} else {
			line.Gap(indent - 1)
		}
		lines[i] = line.Add(body.Style, row.Text)
	}
	return lines
}

// Shorten keeps at most limit rows. Where it drops any, the last ends with an ellipsis.
func Shorten(rows []safetext.Segment, limit, width int) []safetext.Segment {
	if len(rows) <= limit {
		return rows
	}
	last := &rows[limit-1]
	if rows[limit].Continued {
		last.Text += rows[limit].Text
	}
	last.Text = safetext.Cut(last.Text+"…", width)
	return rows[:limit]
}

// Prose is a paragraph with no label and no limit.
func Prose(width int, style Style, text string) []*Line {
	return Paragraph(width, Span{}, style.Span(text), 0)
}
