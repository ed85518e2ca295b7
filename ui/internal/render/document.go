package render

import (
	"slices"
	"sort"
	"strings"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/text"
)

// Passage is some text to show whole, after a sign in the margin.
type Passage struct {
	// Sign stands before the first line, and Margin before each later one.
	Sign, Margin text.Span
	// Numbered puts each line's number in the margin.
	Numbered bool
	Indent   int
	Spans    []text.Span
}

// PassageOf is a passage in one style, with no sign.
func PassageOf(style text.Style, words string) Passage {
	return Passage{Spans: []text.Span{style.Span(words)}}
}

// PlainText returns passages as lines of text, each after its sign.
func PlainText(passages []Passage) string {
	var plain strings.Builder
	for i, p := range passages {
		if i > 0 {
			plain.WriteByte('\n')
		}
		lead := func(sign text.Span) string {
			return strings.TrimPrefix(sign.Text+" ", " ") + strings.Repeat(" ", p.Indent)
		}
		plain.WriteString(lead(p.Sign))
		plain.WriteString(strings.ReplaceAll(text.Join(p.Spans), "\n", "\n"+lead(p.Margin)))
	}
	return plain.String()
}

// Document is passages wrapped to a width, in a pane. It changes and drops no character:
// a long run of one folds into a counted mark, and where a huge text is cut short it says so.
type Document struct {
	Pane text.Pane
	content
	rows  []documentRow
	width int
	// matches holds where the last search found its words, and match the one that was last gone to.
	matches []text.Range
	match   int
}

type documentRow struct {
	sign   text.Span
	indent int
	line   *text.Line
	// bytes is the row's place in the content. The last row of a line includes the line's end.
	bytes text.Range
}

// Set replaces the text, and goes to its top.
func (d *Document) Set(passages ...Passage) { *d = Document{content: newContent(passages)} }

// Height is how many rows the whole text takes at a width.
func (d *Document) Height(width int) int {
	if d.width == width {
		return len(d.rows)
	}
	top := 0
	if d.Pane.Top < len(d.rows) {
		top = d.rows[d.Pane.Top].bytes.From
	}
	d.width, d.rows = width, nil
	for _, line := range d.lines {
		d.wrap(line)
	}
	d.Pane.Top = d.rowAt(top)
	return len(d.rows)
}

// Fit lays the text out for a size, and returns the range of rows on show.
func (d *Document) Fit(width, height int) (from, to int) {
	return d.Pane.Window(d.Height(width), height)
}

func (d *Document) rowAt(offset int) int {
	return sort.Search(len(d.rows), func(i int) bool { return d.rows[i].bytes.To > offset })
}

// wrap marks a wrapped row in the margin, so that it cannot pass for a new line of a script.
func (d *Document) wrap(line contentLine) {
	const besideTheSign = 4 // A space on each side of it, and two spare columns at the right.
	indent := min(line.indent, d.width/4)
	at := line.from
	for _, row := range text.Wrap(line.spans, d.width-d.signWidth-besideTheSign-indent) {
		sign := line.sign
		if row.Continued {
			sign = text.Dim.Span("┆")
		}
		end := at + len(row.Line.String())
		d.rows = append(d.rows, documentRow{sign, indent, row.Line, text.Range{From: at, To: end}})
		at = end
	}
	d.rows[len(d.rows)-1].bytes.To++
}

// View returns the rows on show.
func (d *Document) View(width, height int) []*text.Line {
	from, to := d.Fit(width, height)
	var lines []*text.Line
	for _, row := range d.rows[from:to] {
		line := text.NewLine(width).Gap(1).ColumnRight(row.sign.Style, row.sign.Text, d.signWidth).Gap(row.indent)
		lines = append(lines, line.AddLine(d.withMatches(row)))
	}
	return lines
}

func (d *Document) withMatches(row documentRow) *text.Line {
	first := sort.Search(len(d.matches), func(i int) bool { return d.matches[i].To > row.bytes.From })
	var inRow []text.Range
	for _, match := range d.matches[first:] {
		if match.From >= row.bytes.To {
			break
		}
		inRow = append(inRow, text.Range{From: match.From - row.bytes.From, To: match.To - row.bytes.From})
	}
	if len(inRow) == 0 {
		return row.line
	}
	return row.line.Restyled(inRow, text.Banner)
}

// Search picks out some words in any letter case, and goes to the first match. No words clear the search.
func (d *Document) Search(words string) {
	d.matches, d.match = nil, -1
	if words == "" {
		return
	}
	var whole strings.Builder
	for _, line := range d.lines {
		whole.WriteString(text.Join(line.spans) + "\n")
	}
	d.matches = Matches(whole.String(), Query(safetext.Line(words)))
	d.NextMatch()
}

// NextMatch scrolls to the next match, and after the last to the first.
func (d *Document) NextMatch() {
	if len(d.matches) == 0 {
		return
	}
	d.match = (d.match + 1) % len(d.matches)
	d.Pane.Top = max(0, d.rowAt(d.matches[d.match].From)-d.Pane.Height()/2)
}

// Match says which match is on show, from 1, and how many there are.
func (d *Document) Match() (number, total int) { return d.match + 1, len(d.matches) }

// Omitted returns the text that was cut off, or nil. It does not change, so other goroutines may read it.
func (d *Document) Omitted() []string { return slices.Clip(d.omitted) }
