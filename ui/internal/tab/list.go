package tab

import (
	"blaiseboard/ui/internal/list"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/text"
)

// Items is what a [List] shows.
type Items interface {
	Len() int
	// Lines returns at least one line.
	Lines(item, width int) []*text.Line
}

// List is a tab's list. Its cursor goes by line, and is a sign in the margin.
type List struct{ *list.List }

// NewList returns a list with its cursor at the top, or one that follows its tail.
func NewList(items Items, tail bool) *List {
	return &List{list.New(list.Items{Len: items.Len, Lines: items.Lines, ByLine: true, Tail: tail})}
}

// JumpToMatch goes to an item's nth match of a query, from a line on. Where it has fewer, it goes to the last.
func (l *List) JumpToMatch(item, fromLine int, query string, nth int) {
	at, lines := list.Place{Item: item}, l.Lines(item, l.Width())
	for i := fromLine; i < len(lines) && nth >= 0; i++ {
		if found := len(render.Matches(lines[i].String(), query)); found > 0 {
			at.Line, nth = i, nth-found
		}
	}
	l.JumpTo(at)
}

// View returns the lines on show, with the matches of a query picked out.
func (l *List) View(width, height int, query string) []*text.Line {
	lines := l.List.View(width-1, height)
	cursor := l.CursorLine()
	for i, content := range lines {
		if query != "" && content != nil {
			content = content.Restyled(render.Matches(content.String(), query), text.Banner)
		}
		sign := " "
		if i == cursor {
			sign = "▸"
		}
		lines[i] = text.NewLine(width).Add(text.Bold, sign).AddLine(content)
	}
	return lines
}
