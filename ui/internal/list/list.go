// Package list moves a cursor through items, and lays out only those on the screen, however many there are.
package list

import (
	"slices"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/text"
)

// Items is what a [List] shows. They are numbered from 0.
type Items struct {
	Len func() int
	// Lines returns at least one line.
	Lines func(item, width int) []*text.Line
	// Shown is nil unless some items are hidden. It returns an item, or where that is hidden,
	// the nearest one on show in a direction. That may be out of range.
	Shown func(item, direction int) int
	// ByLine stops the cursor on each line, for items that can be taller than the screen.
	ByLine bool
	// Tail makes the list keep to its end, until the cursor leaves that.
	Tail bool
}

// Place is where the cursor can stop. Its line is 0 unless the list goes by line.
type Place struct{ Item, Line int }

func (a Place) before(b Place) bool { return a.Item < b.Item || a.Item == b.Item && a.Line < b.Line }

// List is a cursor in some items.
type List struct {
	Items
	following     bool
	cursor, top   Place
	width, height int
	// centre puts the cursor near the top of the next view, after a jump.
	centre bool
	// drawn holds the place of each line of the last view.
	drawn []Place
	// laidOut holds the lines that one key or one view has asked for.
	laidOut map[int][]*text.Line
}

// New returns a list with its cursor at the top, or one that follows its tail.
func New(items Items) *List {
	const usualWidth = 79
	return &List{Items: items, following: items.Tail, width: usualWidth, laidOut: map[int][]*text.Line{}}
}

// Following reports whether the list keeps to its end.
func (l *List) Following() bool { return l.following }

// Follow goes to the end, and stays there as the list grows.
func (l *List) Follow() { l.following = true }

// Fact says whether the list follows, and otherwise which key makes it.
func (l *List) Fact(table keys.Map) string {
	if l.following {
		return "following"
	}
	return table.Key(keys.Bottom) + " to follow"
}

// Width is the width that items were last laid out at.
func (l *List) Width() int { return l.width }

// Selected is the item at the cursor, or -1.
func (l *List) Selected() int {
	last := l.next(l.Len(), -1)
	if l.following || last < 0 {
		return last
	}
	return max(l.next(min(l.cursor.Item, last)+1, -1), l.next(-1, 1))
}

// Put moves the cursor to the start of an item, and scrolls no more than it must.
func (l *List) Put(item int) { l.cursor, l.following = Place{Item: item}, false }

// Jump goes to the start of an item, and shows what follows it.
func (l *List) Jump(item int) { l.JumpTo(Place{Item: item}) }

// JumpTo goes to a place, and shows what follows it.
func (l *List) JumpTo(at Place) { l.cursor, l.following, l.centre = at, false, true }

// Unfold goes to an item that was just opened or closed. It scrolls only where little room is left below it.
func (l *List) Unfold(item int) {
	at := slices.Index(l.drawn, Place{Item: item})
	l.Put(item)
	l.centre = at < 0 || at > l.height/2
}

// Click puts the cursor on a line of the last view, and reports whether there was one.
func (l *List) Click(y int) bool {
	if y < 0 || y >= len(l.drawn) {
		return false
	}
	l.cursor, l.following = l.drawn[y], false
	return true
}

// Move moves the cursor, and reports whether the action was a movement.
func (l *List) Move(action keys.Action) bool {
	page := l.height
	if !l.ByLine {
		page = len(slices.Compact(slices.Clone(l.drawn)))
	}
	steps, moves := text.Movement(action, page, 0)
	if !moves || !l.settle() {
		return moves
	}
	switch action {
	case keys.Top:
		l.Put(l.next(-1, 1))
	case keys.Bottom:
		l.cursor, l.following = l.end(), l.Tail
	default:
		var went int
		l.cursor, went = l.moved(l.cursor, steps)
		l.following = l.Tail && went < steps
		if action == keys.PageUp || action == keys.PageDown {
			l.top, _ = l.moved(l.existing(l.top), steps)
		}
	}
	return true
}

// View returns the lines on show, with the cursor's among them.
func (l *List) View(width, height int) []*text.Line {
	l.width, l.height, l.drawn = width, height, l.drawn[:0]
	if height < 1 || !l.settle() {
		return nil
	}
	l.scroll()
	lines := make([]*text.Line, 0, height)
	for at, went := l.top, 1; went > 0 && len(lines) < height; at, went = l.moved(at, 1) {
		own := l.linesAt(at)
		for _, line := range own[:min(len(own), height-len(lines))] {
			lines, l.drawn = append(lines, line), append(l.drawn, at)
		}
	}
	return lines
}

// CursorLine is the cursor's first line in the last view, or -1.
func (l *List) CursorLine() int { return slices.Index(l.drawn, l.cursor) }

// MoreAbove reports whether the last view left out earlier items.
func (l *List) MoreAbove() bool { return len(l.drawn) > 0 && l.next(l.drawn[0].Item, -1) >= 0 }

// MoreBelow reports whether the last view left out later items.
func (l *List) MoreBelow() bool {
	return len(l.drawn) > 0 && l.next(l.drawn[len(l.drawn)-1].Item, 1) >= 0
}
