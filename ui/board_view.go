package ui

import (
	"fmt"
	"strings"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

func (b *boardScreen) view(width, height int) []string {
	b.drawn = b.drawn[:0]
	layout := b.layoutFor(width)
	status := b.statusLines(width, height)
	if len(b.fleet.shown) == 0 {
		return append(fill(append([]string{""}, prose(width, plainText, b.emptyText())...), height-len(status)), status...)
	}
	lines := []string{layout.headings(b.console, width)}
	b.drawn = append(b.drawn, model.SessionKey{})
	room := height - len(lines) - len(status)
	b.page = max(1, room/layout.lines)
	b.top = max(0, min(b.top, b.index, len(b.fleet.shown)-b.page), b.index-b.page+1)
	for b.top < b.index && b.linesBetween(b.top, b.index, layout) > room {
		b.top++
	}
	for i := b.top; i < len(b.fleet.shown); i++ {
		r := b.fleet.shown[i]
		rowLines := b.rowLines(r, layout, width)
		if b.startsGroup(i, b.top) {
			rowLines = append([]string{b.heading(width, b.theme.bold, b.fleet.order.label(r))}, rowLines...)
		}
		if len(lines)+len(rowLines) > room+1 {
			break
		}
		for _, text := range rowLines {
			lines, b.drawn = append(lines, text), append(b.drawn, r.Key())
		}
	}
	return append(fill(lines, height-len(status)), status...)
}

func (b *boardScreen) startsGroup(i, top int) bool {
	order := b.fleet.order
	return order.group != 0 && (i == top || order.label(b.fleet.shown[i]) != order.label(b.fleet.shown[i-1]))
}

func (b *boardScreen) linesBetween(top, last int, layout rowLayout) (n int) {
	for i := top; i <= last; i++ {
		if n += layout.lines; b.startsGroup(i, top) {
			n++
		}
	}
	return n
}

// statusLines says how the board is narrowed, and spells out what the cursor's row had to cut.
func (b *boardScreen) statusLines(width, height int) []string {
	var facts []string
	note := func(applies bool, text string) {
		if applies {
			facts = append(facts, text)
		}
	}
	order, shown := b.fleet.order, len(b.fleet.shown)
	note(len(b.marked) > 0, fmt.Sprintf("%d marked", len(b.marked)))
	note(b.fleet.filterText != "", fmt.Sprintf("%d of %d match %s", shown, len(b.fleet.rows), b.fleet.filterText))
	note(order.sort != 0, "by "+sortNames[order.sort])
	note(order.group != 0, "grouped by "+groupNames[order.group])
	note(shown > b.page && b.page > 0, fmt.Sprintf("row %d of %d", b.index+1, shown))
	lines := []string{b.heading(width, plainText, strings.Join(facts, " · "))}
	if r := b.row(); r != nil && height >= 12 {
		lines = append(lines, b.identity(r, width), newLine(width).gap(1).addAll(b.wholeWhy(r)).String())
	}
	return lines
}

func (b *boardScreen) emptyText() string {
	listed, down := false, false
	for _, h := range b.health {
		listed, down = listed || h.Listed, down || h.Problem != ""
	}
	switch {
	case len(b.fleet.rows) > 0:
		return fmt.Sprintf("None of %s matches the filter. Press %s to clear it.", humanize.Count(len(b.fleet.rows), "session"), b.keys.Key(keys.Back))
	case down && !listed:
		return "No source has answered yet. The board keeps trying. To find out more, quit and run: blaiseboard doctor"
	case !listed:
		return "Reading the list of sessions…"
	case b.canWrite():
		return fmt.Sprintf("No sessions yet. Press %s to create one.", b.keys.Key(keys.Create))
	}
	return "No sessions yet."
}

func (b *boardScreen) hints() []hint {
	if len(b.marked) > 0 {
		return append(b.hintsFor(keys.Mark, keys.Pause, keys.End, keys.DenyMarked), b.hintAs(keys.Back, "clear marks"))
	}
	var hints []hint
	if b.fleet.filterText != "" {
		hints = append(hints, b.hintAs(keys.Back, "clear filter"))
	}
	hints = append(hints, b.fleetHints()...)
	if b.row() != nil {
		hints = append(append(hints, b.hint(keys.Open)), b.rowHints(b.row())...)
	}
	if b.canWrite() {
		hints = append(hints, b.hint(keys.Create))
	}
	if len(b.fleet.rows) > 0 {
		hints = append(hints, b.hintsFor(keys.Find, keys.Sort, keys.Group, keys.Money)...)
	}
	if b.canWrite() && b.row() != nil {
		hints = append(hints, b.hint(keys.Mark))
	}
	return hints
}
