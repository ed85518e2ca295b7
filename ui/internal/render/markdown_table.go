package render

import (
	"slices"
	"strings"

	tables "github.com/yuin/goldmark/extension/ast"

	"blaiseboard/ui/internal/text"
)

const (
	columnGap = 2
	// minColumnWidth is the least that text wraps to.
	minColumnWidth = 12
)

// cells is one row of a table.
type cells [][]text.Span

// table wraps the widest columns to fit. Where even that is too wide, each row becomes a list of its fields.
func (m *markdown) table(table *tables.Table, width int) []*text.Line {
	var rows []cells
	widths := make([]int, len(table.Alignments))
	style := text.Bold
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var read cells
		for cell := row.FirstChild(); cell != nil && len(read) < len(widths); cell = cell.NextSibling() {
			spans := m.inlines(nil, cell, style)
			widths[len(read)] = max(widths[len(read)], min(width, text.Width(spans...)))
			read = append(read, spans)
		}
		rows, style = append(rows, read), text.Plain
	}
	if !narrow(widths, width) {
		return stacked(rows, width)
	}
	rule := text.NewLine(width)
	for _, column := range widths {
		rule.Add(text.Dim, strings.Repeat("╌", column)).Gap(columnGap)
	}
	lines := append(tableRow(rows[0], widths, table.Alignments, width), rule)
	for _, row := range rows[1:] {
		lines = append(lines, tableRow(row, widths, table.Alignments, width)...)
	}
	return lines
}

// narrow takes from the widest columns until all fit, and reports whether they do.
func narrow(widths []int, room int) bool {
	room -= columnGap * (len(widths) - 1)
	if room < len(widths) {
		return false
	}
	for _, column := range widths {
		room -= column
	}
	for ; room < 0; room++ {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest] <= minColumnWidth {
			return false
		}
		widths[widest]--
	}
	return true
}

func tableRow(row cells, widths []int, alignments []tables.Alignment, width int) []*text.Line {
	columns, height := make([][]*text.Line, len(row)), 1
	for i, cell := range row {
		columns[i] = wrapped(cell, widths[i])
		height = max(height, len(columns[i]))
	}
	lines := make([]*text.Line, height)
	for y := range lines {
		lines[y] = text.NewLine(width)
		for i, column := range columns {
			var part *text.Line
			if y < len(column) {
				part = column[y]
			}
			spare, before := max(0, widths[i]-text.Width(part.Spans()...)), 0
			if alignments[i] == tables.AlignRight {
				before = spare
			}
			lines[y].Gap(before).AddLine(part).Gap(spare - before + columnGap)
		}
	}
	return lines
}

func stacked(rows []cells, width int) (lines []*text.Line) {
	names := rows[0]
	// Only the first row has the names in full, as a long one would be repeated for every row.
	shortNames := make(cells, len(names))
	for i, name := range names {
		shortNames[i] = text.NewLine(width / 2).AddSpans(name...).Spans()
	}
	if len(rows) == 1 {
		rows = append(rows, make(cells, len(names)))
	}
	for number, row := range rows[1:] {
		if len(lines) > 0 {
			lines = append(lines, nil)
		}
		for i, cell := range row {
			name := names[i]
			if number > 0 {
				name = shortNames[i]
			}
			lines = append(lines, wrapped(slices.Concat(name, []text.Span{text.Dim.Span(": ")}, cell), width)...)
		}
	}
	return lines
}
