package render

import (
	"slices"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
	"blaiseboard/ui/internal/text"
)

// LogView draws the visible part of a log as numbered events, and no more, however long the log is.
type LogView struct {
	// Row may be nil. It gives the preview, and says which calls wait.
	Row             *model.Row
	ShowBookkeeping bool
	// Query is picked out where it shows. It is in lower case.
	Query string
	// GivenBy, if set, names the rule or person that gave the verdict on a call, or returns "".
	GivenBy func(call string) string
	// Proof holds the positions that a drill points at.
	Proof []int

	log model.Log
	// While scrolled is unset, the view follows the tail.
	scrolled    bool
	cursor, top int
	entries     map[int]*logEntry
	// drawn holds the position of the event on each line of the last view.
	drawn []int
}

// NewLogView returns a view of an empty log.
func NewLogView() *LogView { return &LogView{log: model.Events{}, entries: map[int]*logEntry{}} }

// Log returns the log on show.
func (v *LogView) Log() model.Log { return v.log }

// SetLog shows another state of the same log. It may be nil.
func (v *LogView) SetLog(log model.Log) {
	if log == nil {
		log = model.Events{}
	}
	for i, entry := range v.entries {
		// A history read can slip events in before those on show, which moves their numbers.
		moved := i >= log.Len() || log.Mark(i).Key != entry.key || entry.lastMentioned >= log.Len()
		switch {
		case moved:
			clear(v.entries)
		case entry.queued, entry.unfinished && log.Len() != v.log.Len():
			delete(v.entries, i)
		}
	}
	v.log = log
	if v.cursor >= log.Len() {
		v.scrolled = false
	}
}

// Forget drops what was laid out, for a log whose events have changed under the same ids.
func (v *LogView) Forget() { clear(v.entries) }

// Following reports whether the view stays at the end of the log as it grows.
func (v *LogView) Following() bool { return !v.scrolled }

func (v *LogView) visible(i int) bool { return v.ShowBookkeeping || !v.log.Mark(i).Bookkeeping }

// step returns the next visible position in a direction, or -1.
func (v *LogView) step(from, direction int) int {
	for i := from + direction; i >= 0 && i < v.log.Len(); i += direction {
		if v.visible(i) {
			return i
		}
	}
	return -1
}

// Selected is the position under the cursor, or -1.
func (v *LogView) Selected() int {
	switch {
	case !v.scrolled:
		return v.step(v.log.Len(), -1)
	case v.visible(v.cursor):
		return v.cursor
	}
	return max(v.step(v.cursor, -1), min(v.step(v.cursor, 1), v.cursor))
}

// Jump puts the cursor on a position. With -1 the view follows the tail.
func (v *LogView) Jump(position int) { v.cursor, v.scrolled = max(position, 0), position >= 0 }

// Click puts the cursor on the event on a line of the last view.
func (v *LogView) Click(y int) {
	if y >= 0 && y < len(v.drawn) {
		v.Jump(v.drawn[y])
	}
}

// MoreAbove reports whether the last view left out earlier events.
func (v *LogView) MoreAbove() bool { return len(v.drawn) > 0 && v.step(v.drawn[0], -1) >= 0 }

// Move moves the cursor, and reports whether the action was a movement.
func (v *LogView) Move(action keys.Action) bool {
	eventsOnShow := len(slices.Compact(slices.Clone(v.drawn)))
	events, moves := text.Movement(action, max(2, eventsOnShow), 0)
	at := v.Selected()
	switch {
	case !moves || at < 0:
		return moves
	case action == keys.Top:
		at = v.step(-1, 1)
	case action == keys.Bottom:
		at = -1
	}
	for ; events < 0 && v.step(at, -1) >= 0; events++ {
		at = v.step(at, -1)
	}
	for ; events > 0 && at >= 0; events-- {
		at = v.step(at, 1) // Past the last event, the view follows again.
	}
	v.Jump(at)
	return true
}

// View returns about height lines, with the cursor's event among them.
func (v *LogView) View(width, height int) []*text.Line {
	if len(v.entries) > 4*height+64 {
		clear(v.entries)
	}
	selected := v.Selected()
	preview := v.previewLines(width, height)
	room := height
	if !v.scrolled {
		room -= len(preview)
	}
	highest := v.highestTop(selected, width, room)
	if !v.scrolled || v.top < highest {
		v.top = highest
	}
	v.top = min(v.top, selected)
	lines := make([]*text.Line, 0, max(height, 0)+messageRows)
	v.drawn = v.drawn[:0]
	showCursor := v.scrolled || v.Row != nil
	for i := v.step(v.top-1, 1); i >= 0 && len(lines) < height; i = v.step(i, 1) {
		lines = v.appendEntry(lines, i, width, showCursor && i == selected)
		for len(v.drawn) < len(lines) {
			v.drawn = append(v.drawn, i)
		}
	}
	return append(lines, preview...)
}

// highestTop is the earliest event from which the selected one still fits in the room.
func (v *LogView) highestTop(selected, width, room int) int {
	top := selected
	for i := selected; i >= 0; i = v.step(i, -1) {
		room -= len(v.entry(i, width).rows)
		if room < 0 {
			break
		}
		top = i
	}
	return top
}
