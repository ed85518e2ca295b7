package render

import (
	"strings"

	"blaiseboard/ui/internal/text"
)

// marginWidth is what a document keeps beside its text: a sign with a space on each side, and two spare columns.
const marginWidth = 5

// Passage is some text to show whole, after a sign in the margin.
type Passage struct {
	Sign  text.Span
	Spans []text.Span
}

// PassageOf is a passage in one style, with no sign.
func PassageOf(style text.Style, words string) Passage {
	return Passage{Spans: []text.Span{style.Span(words)}}
}

// PlainText returns passages as lines of text, each after its sign.
func PlainText(passages []Passage) string {
	lines := make([]string, len(passages))
	for i, p := range passages {
		lines[i] = strings.TrimPrefix(p.Sign.Text+" ", " ") + text.Join(p.Spans)
	}
	return strings.Join(lines, "\n")
}

// Document is passages wrapped to a width, in a pane.
type Document struct {
	Pane     text.Pane
	passages []Passage
	rows     []documentRow
	width    int
}

type documentRow struct {
	sign text.Span
	line *text.Line
}

// Set replaces the text, and goes to its top.
func (d *Document) Set(passages ...Passage) { *d = Document{passages: passages} }

// Fit lays the text out for a size, and returns the range of rows on show.
func (d *Document) Fit(width, height int) (from, to int) {
	if d.width != width {
		d.width, d.rows = width, nil
		for _, p := range d.passages {
			d.wrap(p)
		}
	}
	return d.Pane.Window(len(d.rows), height)
}

// wrap marks a wrapped row in the margin, so that it cannot pass for a new line of a script.
func (d *Document) wrap(p Passage) {
	for i, row := range text.Wrap(p.Spans, d.width-marginWidth) {
		var sign text.Span
		switch {
		case i == 0:
			sign = p.Sign
		case row.Continued:
			sign = text.Dim.Span("┆")
		}
		d.rows = append(d.rows, documentRow{sign, row.Line})
	}
}

// View returns the rows on show.
func (d *Document) View(width, height int) []*text.Line {
	from, to := d.Fit(width, height)
	var lines []*text.Line
	for _, row := range d.rows[from:to] {
		lines = append(lines, text.NewLine(width).Gap(1).Column(row.sign.Style, row.sign.Text, 1).AddLine(row.line))
	}
	return lines
}
