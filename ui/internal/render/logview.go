package render

import (
	"blaiseboard/model"
	"blaiseboard/ui/internal/list"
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

	*list.List
	log     model.Log
	entries map[int]*logEntry
	// selected is the position at the cursor while a view is drawn.
	selected int
}

// NewLogView returns a view of an empty log, which follows its tail. Its items are the log's positions.
func NewLogView() *LogView {
	v := &LogView{log: model.Events{}, entries: map[int]*logEntry{}}
	v.List = list.New(list.Items{Len: func() int { return v.log.Len() }, Lines: v.entryLines, Shown: v.shown, Tail: true})
	return v
}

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
	if v.Selected() >= log.Len() {
		v.Follow()
	}
	v.log = log
}

// Forget drops what was laid out, for a log whose events have changed under the same ids.
func (v *LogView) Forget() { clear(v.entries) }

func (v *LogView) shown(position, direction int) int {
	for !v.ShowBookkeeping && position >= 0 && position < v.log.Len() && v.log.Mark(position).Bookkeeping {
		position += direction
	}
	return position
}

// View returns the events on show, and after the log's last one the text that the agent is writing.
func (v *LogView) View(width, height int) []*text.Line {
	if len(v.entries) > 4*height+64 {
		clear(v.entries)
	}
	v.selected = v.Selected()
	preview := v.previewLines(width, height)
	lines := v.List.View(width, height-len(preview))
	if len(preview) > 0 && v.MoreBelow() {
		return v.List.View(width, height)
	}
	return append(lines, preview...)
}
