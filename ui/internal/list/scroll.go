package list

import "blaiseboard/ui/internal/text"

func (l *List) lines(item int) []*text.Line {
	if l.laidOut[item] == nil {
		l.laidOut[item] = l.Lines(item, l.width)
	}
	return l.laidOut[item]
}

// linesAt returns the lines that one place stands for.
func (l *List) linesAt(at Place) []*text.Line {
	if l.ByLine {
		return l.lines(at.Item)[at.Line : at.Line+1]
	}
	return l.lines(at.Item)
}

// lastIn is the last place in an item.
func (l *List) lastIn(item int) Place {
	if l.ByLine {
		return Place{item, len(l.lines(item)) - 1}
	}
	return Place{Item: item}
}

// end is the last place of a list that is not empty.
func (l *List) end() Place { return l.lastIn(l.next(l.Len(), -1)) }

// next returns the item on show after or before one, or -1.
func (l *List) next(item, direction int) int {
	item += direction
	if l.Shown != nil && item >= 0 && item < l.Len() {
		item = l.Shown(item, direction)
	}
	if item < 0 || item >= l.Len() {
		return -1
	}
	return item
}

// moved goes some steps from a place, as far as there are any, and counts those that it went.
func (l *List) moved(from Place, steps int) (to Place, went int) {
	for ; went < steps; went++ {
		if from != l.lastIn(from.Item) {
			from.Line++
		} else if item := l.next(from.Item, 1); item >= 0 {
			from = Place{Item: item}
		} else {
			break
		}
	}
	for ; went < -steps; went++ {
		if from.Line > 0 {
			from.Line--
		} else if item := l.next(from.Item, -1); item >= 0 {
			from = l.lastIn(item)
		} else {
			break
		}
	}
	return from, went
}

// existing returns a place, or the nearest one where it has gone. The list is not empty.
func (l *List) existing(at Place) Place {
	item := l.next(min(at.Item+1, l.Len()), -1)
	if item < 0 {
		return Place{Item: l.next(-1, 1)}
	}
	if item != at.Item {
		return Place{Item: item}
	}
	return Place{item, min(at.Line, l.lastIn(item).Line)}
}

// settle forgets what was laid out, and puts the cursor on a place that there is. It reports whether there is one.
func (l *List) settle() bool {
	clear(l.laidOut)
	switch {
	case l.next(l.Len(), -1) < 0:
		return false
	case l.following:
		l.cursor = l.end()
	default:
		l.cursor = l.existing(l.cursor)
	}
	return true
}

// reach returns the farthest place in a direction that fits in the view together with the one that it starts from.
func (l *List) reach(from Place, direction int) Place {
	room := l.height - len(l.linesAt(from))
	for room > 0 {
		next, went := l.moved(from, direction)
		room -= len(l.linesAt(next))
		if went == 0 || room < 0 {
			break
		}
		from = next
	}
	return from
}

// scroll keeps the cursor on show, and leaves no room unused at the end.
func (l *List) scroll() {
	highest := l.reach(l.cursor, -1)
	switch {
	case l.centre:
		l.top, _ = l.moved(l.cursor, -min(2, l.height/4))
	case l.following:
		l.top = highest
	case l.cursor.before(l.top):
		l.top = l.cursor
	default:
		l.top = l.existing(l.top)
	}
	l.centre = false
	if l.top.before(highest) {
		l.top = highest
	}
	lowest := l.reach(l.top, 1)
	if _, more := l.moved(lowest, 1); more == 0 {
		l.top = l.reach(lowest, -1)
	}
}
