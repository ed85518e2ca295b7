package lookup

import (
	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/text"
)

// linesPerItem leaves a whole line for a snippet or a command, even at 80 columns.
const linesPerItem = 2

// List is a cursor in some items, below one line of heading.
type List struct {
	Cursor int
	pane   text.Pane
}

// Move reports whether the action was one that moves the cursor.
func (l *List) Move(action keys.Action, items int) bool {
	by, moves := text.Movement(action, l.pane.Height(), items)
	l.Cursor = max(0, min(l.Cursor+by, items-1))
	return moves
}

// Click puts the cursor on the item at a row of the view.
func (l *List) Click(y, items int) {
	if at := l.pane.Top + (y-1)/linesPerItem; y > 0 && at < items {
		l.Cursor = at
	}
}

// View draws the heading and the items that fit. draw fills in an item's two lines.
func (l *List) View(heading string, width, height, items int, draw func(item int, first, second *text.Line)) []*text.Line {
	lines := []*text.Line{text.Heading(width, text.Bold, heading)}
	room := max(1, (height-1)/linesPerItem)
	l.pane.Reveal(l.Cursor, room)
	from, to := l.pane.Window(items, room)
	for i := from; i < to; i++ {
		// Only the first line is marked as selected, since that would hide the colours of the second.
		first, second := text.ListLine(width, i == l.Cursor), text.NewLine(width).Gap(2)
		draw(i, first, second)
		lines = append(lines, first, second)
	}
	return lines
}

// Notice is a page with a heading and nothing to list.
func Notice(heading string, width int, style text.Style, paragraphs ...string) []*text.Line {
	lines := []*text.Line{text.Heading(width, text.Bold, heading)}
	for _, paragraph := range paragraphs {
		lines = append(append(lines, nil), text.Prose(width, style, paragraph)...)
	}
	return lines
}
