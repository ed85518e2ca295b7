package tab

import (
	"slices"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/text"
)

// Items is what a [List] shows. They are numbered from 0, and some may be hidden.
type Items interface {
	Len() int
	// Shown returns an item, or where that is hidden, the nearest one on show in a direction. It may return one out of range.
	Shown(item, direction int) int
	// Lines returns at least one line.
	Lines(item, width int) []*text.Line
}

// place is one line of an item.
type place struct{ item, line int }

// List moves a cursor through the lines of items, and asks only for those on the screen.
type List struct {
	items Items
	// tail is set for a list that keeps to its end, and following while it does.
	tail, following bool
	cursor, top     place
	width, height   int
	// centre puts the cursor near the top of the next view, after a jump.
	centre bool
	drawn  []place
	// laidOut holds the lines that one key or one view has asked for.
	laidOut map[int][]*text.Line
}

// NewList returns a list with its cursor at the top, or one that follows its tail.
func NewList(items Items, tail bool) *List {
	const usualWidth = 80
	return &List{items: items, tail: tail, following: tail, width: usualWidth, laidOut: map[int][]*text.Line{}}
}

// Following reports whether the list keeps to its end.
func (l *List) Following() bool { return l.following }

// Fact says whether the list follows, and otherwise which key makes it.
func (l *List) Fact(table keys.Map) string {
	if l.following {
		return "following"
	}
	return table.Key(keys.Bottom) + " to follow"
}

func (l *List) lines(item int) []*text.Line {
	if l.laidOut[item] == nil {
		l.laidOut[item] = l.items.Lines(item, l.width-1)
	}
	return l.laidOut[item]
}

// next returns the item on show after or before one, or -1.
func (l *List) next(item, direction int) int {
	item += direction
	if item >= 0 && item < l.items.Len() {
		item = l.items.Shown(item, direction)
	}
	if item < 0 || item >= l.items.Len() {
		return -1
	}
	return item
}

// moved goes some lines from a place, as far as there are any, and counts those that it went.
func (l *List) moved(from place, lines int) (to place, went int) {
	for ; went < lines; went++ {
		if from.line+1 < len(l.lines(from.item)) {
			from.line++
		} else if item := l.next(from.item, 1); item >= 0 {
			from = place{item, 0}
		} else {
			break
		}
	}
	for ; went < -lines; went++ {
		if from.line > 0 {
			from.line--
		} else if item := l.next(from.item, -1); item >= 0 {
			from = place{item, len(l.lines(item)) - 1}
		} else {
			break
		}
	}
	return from, went
}

// existing returns a place, or the nearest one where it has gone. The list is not empty.
func (l *List) existing(at place) place {
	item := l.next(min(at.item+1, l.items.Len()), -1)
	if item < 0 {
		return place{l.next(-1, 1), 0}
	}
	if item != at.item {
		return place{item, 0}
	}
	return place{item, min(at.line, len(l.lines(item))-1)}
}

// settle forgets what was laid out, and puts the cursor on a line that there is. It reports whether there is one.
func (l *List) settle() bool {
	clear(l.laidOut)
	last := l.next(l.items.Len(), -1)
	switch {
	case last < 0:
		return false
	case l.following:
		l.cursor = place{last, len(l.lines(last)) - 1}
	default:
		l.cursor = l.existing(l.cursor)
	}
	return true
}

// Selected is the item at the cursor, or -1.
func (l *List) Selected() int {
	last := l.next(l.items.Len(), -1)
	if l.following || last < 0 {
		return last
	}
	return max(l.next(min(l.cursor.item, last)+1, -1), l.next(-1, 1))
}

// Put moves the cursor to the start of an item, and scrolls no more than it must.
func (l *List) Put(item int) { l.cursor, l.following = place{item, 0}, false }

// Jump goes to the start of an item, and shows what follows it.
func (l *List) Jump(item int) {
	l.Put(item)
	l.centre = true
}

// Unfold goes to an item that was just opened or closed. It scrolls only where little room is left below it.
func (l *List) Unfold(item int) {
	at := slices.Index(l.drawn, place{item, 0})
	l.Put(item)
	l.centre = at < 0 || at > l.height/2
}

// JumpToMatch goes to an item's nth match of a query, from a line on. Where it has fewer, it goes to the last.
func (l *List) JumpToMatch(item, fromLine int, query string, nth int) {
	l.Jump(item)
	clear(l.laidOut)
	lines := l.lines(item)
	for i := fromLine; i < len(lines) && nth >= 0; i++ {
		if found := len(render.Matches(lines[i].String(), query)); found > 0 {
			l.cursor.line, nth = i, nth-found
		}
	}
}

// Width is the width that items were last laid out at.
func (l *List) Width() int { return l.width - 1 }

// Click puts the cursor on a line of the last view.
func (l *List) Click(y int) {
	if y >= 0 && y < len(l.drawn) {
		l.cursor, l.following = l.drawn[y], false
	}
}

// Move moves the cursor, and reports whether the action was a movement.
func (l *List) Move(action keys.Action) bool {
	lines, moves := text.Movement(action, l.height, 0)
	if !moves || !l.settle() {
		return moves
	}
	switch action {
	case keys.Top:
		l.Put(l.next(-1, 1))
	case keys.Bottom:
		l.following = true
		l.settle()
		l.following = l.tail
	default:
		var went int
		l.cursor, went = l.moved(l.cursor, lines)
		l.following = l.tail && went < lines
		if action == keys.PageUp || action == keys.PageDown {
			l.top, _ = l.moved(l.existing(l.top), lines)
		}
	}
	return true
}

func (a place) before(b place) bool { return a.item < b.item || a.item == b.item && a.line < b.line }

// scroll keeps the cursor on show, and leaves no room unused at the end.
func (l *List) scroll() {
	highest, _ := l.moved(l.cursor, 1-l.height)
	switch {
	case l.centre:
		l.top, _ = l.moved(l.cursor, -min(2, l.height/4))
	case l.following || l.top.before(highest):
		l.top = highest
	case l.cursor.before(l.top):
		l.top = l.cursor
	default:
		l.top = l.existing(l.top)
	}
	l.centre = false
	_, below := l.moved(l.top, l.height-1)
	l.top, _ = l.moved(l.top, below-(l.height-1))
}

// View returns the lines on show, with the matches of a query picked out.
func (l *List) View(width, height int, query string) []*text.Line {
	l.width, l.height, l.drawn = width, height, l.drawn[:0]
	if height < 1 || !l.settle() {
		return nil
	}
	l.scroll()
	var lines []*text.Line
	for at, went := l.top, 1; went > 0 && len(lines) < height; at, went = l.moved(at, 1) {
		lines = append(lines, l.draw(at, query))
		l.drawn = append(l.drawn, at)
	}
	return lines
}

func (l *List) draw(at place, query string) *text.Line {
	content, sign := l.lines(at.item)[at.line], " "
	if query != "" && content != nil {
		content = content.Restyled(render.Matches(content.String(), query), text.Banner)
	}
	if at == l.cursor {
		sign = "▸"
	}
	return text.NewLine(l.width).Add(text.Bold, sign).AddLine(content)
}
