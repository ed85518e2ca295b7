package ui

import (
	"slices"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// logView draws the visible part of a log, and no more, however long the log is.
type logView struct {
	*console
	log model.Log
	// row may be nil. It gives the preview, and says which calls wait.
	row         *model.Row
	bookkeeping bool
	// While scrolled is unset, the view follows the tail.
	scrolled    bool
	cursor, top int
	query       string
	// proof holds the positions that a drill points at.
	proof []int

	entries map[int]*logEntry
	// drawn holds the position of the event on each line of the last view.
	drawn []int
}

func (v *logView) setLog(log model.Log) {
	if log == nil {
		log = model.Events{}
	}
	// A history read can slip events in before those on show, which moves their numbers.
	for i, entry := range v.entries {
		if i >= log.Len() || log.Mark(i).Key != entry.key || entry.reaches >= log.Len() {
			clear(v.entries)
		} else if entry.unfinished && log.Len() != v.log.Len() || entry.queued {
			delete(v.entries, i)
		}
	}
	v.log = log
	if v.cursor >= log.Len() {
		v.scrolled = false
	}
}

func (v *logView) visible(i int) bool { return v.bookkeeping || !v.log.Mark(i).Bookkeeping }

// step returns the next visible position in a direction, or -1.
func (v *logView) step(from, direction int) int {
	for i := from + direction; i >= 0 && i < v.log.Len(); i += direction {
		if v.visible(i) {
			return i
		}
	}
	return -1
}

// selected is the position under the cursor, or -1.
func (v *logView) selected() int {
	switch {
	case !v.scrolled:
		return v.step(v.log.Len(), -1)
	case v.visible(v.cursor):
		return v.cursor
	}
	return max(v.step(v.cursor, -1), min(v.step(v.cursor, 1), v.cursor))
}

func (v *logView) jump(position int) { v.cursor, v.scrolled = max(position, 0), position >= 0 }

func (v *logView) move(action keys.Action) bool {
	events, moves := movement(action, max(2, len(slices.Compact(slices.Clone(v.drawn)))), 0)
	at := v.selected()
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
	v.jump(at)
	return true
}

func (v *logView) view(width, height int) []string {
	if len(v.entries) > 4*height+64 {
		clear(v.entries)
	}
	selected := v.selected()
	tail := v.previewLines(width, height)
	// Find the highest event from which the selected one, and when following the preview too, still fits.
	room, first := height, selected
	if !v.scrolled {
		room -= len(tail)
	}
	for i := selected; i >= 0; i = v.step(i, -1) {
		if room -= len(v.entry(i, width).rows); room < 0 {
			break
		}
		first = i
	}
	if !v.scrolled || v.top < first {
		v.top = first
	}
	v.top = min(v.top, selected)
	var lines []string
	v.drawn = v.drawn[:0]
	for i := v.step(v.top-1, 1); i >= 0 && len(lines) < height; i = v.step(i, 1) {
		for _, text := range v.entryLines(i, width, i == selected && (v.scrolled || v.row != nil)) {
			lines, v.drawn = append(lines, text), append(v.drawn, i)
		}
	}
	return append(lines, tail...)
}
