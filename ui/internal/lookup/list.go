package lookup

import (
	"blaiseboard/ui/internal/list"
	"blaiseboard/ui/internal/text"
)

// List is a list below one line of heading. An item has two lines, which leaves a whole one for a snippet or a command.
type List struct{ *list.List }

// NewList returns a list of some items. draw fills in an item's lines.
func NewList(items int, draw func(item int, first, second *text.Line)) List {
	l := list.New(list.Items{Len: func() int { return items }})
	l.Lines = func(item, width int) []*text.Line {
		// Only the first line is marked as selected, since that would hide the colours of the second.
		first, second := text.ListLine(width, item == l.Selected()), text.NewLine(width).Gap(2)
		draw(item, first, second)
		return []*text.Line{first, second}
	}
	return List{l}
}

// View draws the heading and the items that fit whole.
func (l List) View(heading string, width, height int) []*text.Line {
	room := 2 * max(1, (height-1)/2)
	return append([]*text.Line{text.Heading(width, text.Bold, heading)}, l.List.View(width, room)...)
}

// Notice is a page with a heading and nothing to list.
func Notice(heading string, width int, style text.Style, paragraphs ...string) []*text.Line {
	lines := []*text.Line{text.Heading(width, text.Bold, heading)}
	for _, paragraph := range paragraphs {
		lines = append(append(lines, nil), text.Prose(width, style, paragraph)...)
	}
	return lines
}
