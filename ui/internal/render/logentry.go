package render

import (
	"slices"
	"strconv"
	"strings"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
	"blaiseboard/ui/internal/text"
)

const (
	kindWidth = 14
	// A message takes up to messageRows in the log, and any other event up to eventRows.
	messageRows, eventRows = 6, 2
)

// logEntry is one event, worded and wrapped.
type logEntry struct {
	key       uint64
	width     int
	query     string
	number    string
	direction model.Direction
	kind      text.Span
	rows      []entryRow
	time      string
	call      string
	// by is who gave the call's verdict. That may become known after the verdict has come.
	by string
	// unfinished is set for a call whose outcome a later event may yet give or change.
	unfinished, queued bool
	// lastMentioned is the last position that the entry speaks of, such as a call's result.
	lastMentioned int
}

// entryRow is one row of an entry, and the notes that fit after it.
type entryRow struct {
	text.Span
	notes string
}

// logColumns holds the widths that come before an event's text.
type logColumns struct{ time, number, direction, kind int }

func (v *LogView) hasTimes() bool { return v.Row != nil && !v.Row.LastEvent.IsZero() }

func (v *LogView) columns(width int) logColumns {
	c := logColumns{number: max(2, len(strconv.Itoa(v.log.Len()))), direction: 6, kind: kindWidth}
	if width < NarrowBelow {
		c.kind = 0 // The kind leads the text instead.
	}
	if width >= 110 && v.hasTimes() {
		c.time = 8
	}
	return c
}

func (c logColumns) indent() int {
	return 1 + c.number + 1 + c.direction + 1 + c.kind + min(c.kind, 1) + c.time + min(c.time, 1)
}

func (v *LogView) entry(i, width int) *logEntry {
	room := width - v.columns(width).indent() - 1
	if entry := v.entries[i]; entry != nil && entry.width == room && entry.query == v.Query && entry.by == v.givenBy(entry.call) {
		return entry
	}
	e := v.log.Event(i)
	words := wordlog.Speaker{Number: Numberer(v.log, i)}.Say(e)
	entry := &logEntry{
		key: v.log.Mark(i).Key, width: room, query: v.Query, number: wordlog.Number(e, i), direction: e.Type.Direction(),
		kind: kindStyle(e).Span(words.Kind), queued: e.Queued && v.hasTimes(), lastMentioned: i,
	}
	if !e.At.IsZero() {
		entry.time = e.At.Local().Format("15:04:05")
	}
	if e.Type == model.Gap {
		entry.number, entry.direction = "", ""
	}
	if entry.queued {
		words.Notes = append(words.Notes, "queued")
	}
	if e.Type.IsCall() {
		entry.call, entry.by = e.ID, v.givenBy(e.ID)
		words.Notes = append(words.Notes, v.noteAnswers(entry, i)...)
	}
	if width < NarrowBelow {
		words.Text = strings.TrimSpace(words.Kind + "  " + words.Text)
	}
	entry.rows = wrapEntry(e, words, room)
	entry.showMatch(e)
	v.entries[i] = entry
	return entry
}

// showMatch adds a row for a match that the entry's few rows leave out.
func (entry *logEntry) showMatch(e model.Event) {
	shows := func(row entryRow) bool { return len(Matches(row.Text, entry.query)) > 0 }
	if entry.query == "" || slices.ContainsFunc(entry.rows, shows) || len(Matches(entry.kind.Text, entry.query)) > 0 {
		return
	}
	if around := excerpt(EventText(e), entry.query, entry.width); around != "" {
		entry.rows = append(entry.rows, entryRow{Span: text.Dim.Span(around)})
	}
}

func (v *LogView) givenBy(call string) string {
	if v.GivenBy == nil || call == "" {
		return ""
	}
	return v.GivenBy(call)
}

// noteAnswers says how the call at a position was answered.
func (v *LogView) noteAnswers(entry *logEntry, call int) (notes []string) {
	positions := append([]int{call}, Answers(v.log, call)...)
	events := make(model.Events, len(positions))
	for i, at := range positions {
		events[i], entry.lastMentioned = v.log.Event(at), at
	}
	fact := facts.Of(events).Calls[0]
	entry.unfinished = fact.Result == 0 || fact.Outcome == facts.Failed || fact.Outcome == facts.NoResult
	if fact.Answer != 0 {
		notes = append(notes, "→ "+fact.Words(entry.by))
	}
	if fact.Result != 0 {
		notes = append(notes, "→ result "+wordlog.Number(events[fact.Result], positions[fact.Result]))
	}
	return notes
}

// wrapEntry cuts the text to a few rows, and never the notes that follow it.
func wrapEntry(e model.Event, words wordlog.Words, room int) []entryRow {
	limit, style := eventRows, text.Plain
	switch {
	case e.Type == model.UserMessage || e.Type == model.AgentMessage:
		limit = messageRows
	case e.Type.IsResult() || e.Type.IsBookkeeping() || e.Type == model.SessionUsage || e.Type == model.Gap:
		style = text.Dim
	}
	start := strings.TrimSpace(words.Text[:min(len(words.Text), 8*messageRows*room)])
	segments := slices.DeleteFunc(safetext.Wrap(start, room), func(s safetext.Segment) bool { return s.Text == "" })
	segments = text.Shorten(segments, limit, room)
	rows := make([]entryRow, max(1, len(segments)))
	for i, segment := range segments {
		rows[i].Span = style.Span(segment.Text)
	}
	notes, last := safetext.Line(strings.Join(words.Notes, "  ")), &rows[len(rows)-1]
	switch {
	case notes == "":
	case safetext.Width(last.Text)+2+safetext.Width(notes) <= room:
		last.notes = notes
	default:
		for _, segment := range safetext.Wrap(notes, room) {
			rows = append(rows, entryRow{Span: text.Dim.Span(segment.Text)})
		}
	}
	return rows
}

func kindStyle(e model.Event) text.Style {
	switch {
	case e.Type == model.SessionError || e.Type == model.Unreadable || e.Field("is_error") == "true":
		return text.Danger
	case e.Type.Direction() == model.In:
		return text.Busy
	case e.Type.IsBookkeeping() || e.Type.IsResult() || e.Type == model.SessionUsage:
		return text.Dim
	case e.Type.Direction() == model.Status:
		return text.Warning
	}
	return text.Plain
}

func (v *LogView) awaited(call string) bool {
	if v.Row == nil {
		return false
	}
	_, waits := v.Row.Awaited(call)
	return waits
}

func (v *LogView) entryLines(i, width int) (lines []*text.Line) {
	selected := i == v.selected && (!v.Following() || v.Row != nil)
	entry, columns := v.entry(i, width), v.columns(width)
	sign, kind := text.Bold.Span(" "), entry.kind
	switch {
	case slices.Contains(v.Proof, i):
		sign, kind.Style = text.Attention.Span("»"), text.Attention
	case v.awaited(entry.call):
		sign, kind.Style = text.Attention.Span(Glyph(model.NeedsAction)), text.Attention
	}
	if selected {
		sign.Text = "▸"
	}
	for j, row := range entry.rows {
		line := text.NewLine(width)
		if j == 0 {
			line.Select(selected && !v.Following()).AddSpans(sign).
				ColumnRight(text.Dim, entry.number, columns.number).Column(text.Dim, entry.time, columns.time).
				Column(kind.Style, string(entry.direction), columns.direction).Column(kind.Style, kind.Text, columns.kind)
		} else {
			line.Gap(columns.indent())
		}
		AddMatches(line, row.Span, v.Query)
		if row.notes != "" {
			line.Gap(2).Add(text.Dim, row.notes)
		}
		lines = append(lines, line)
	}
	return lines
}

// AddMatches adds a span with the matches of a lower-case query picked out.
func AddMatches(line *text.Line, span text.Span, query string) {
	line.AddSpans(text.Restyle([]text.Span{span}, Matches(span.Text, query), text.Banner)...)
}

// previewLines shows the end of the text that the agent is writing.
func (v *LogView) previewLines(width, height int) []*text.Line {
	if v.Row == nil || v.Row.Preview == "" {
		return nil
	}
	columns, preview := v.columns(width), v.Row.Preview
	room := width - columns.indent() - 1
	end := strings.ToValidUTF8(preview[max(0, len(preview)-8*messageRows*room):], "")
	segments := safetext.Wrap(end+"▏", room)
	limit := max(1, min(messageRows, height/2))
	var lines []*text.Line
	for i, segment := range segments[max(0, len(segments)-limit):] {
		line := text.NewLine(width)
		if i == 0 {
			line.Gap(columns.number+2).Column(text.Plain, "", columns.time).
				Column(text.Plain, string(model.Out), columns.direction).Column(text.Dim, "writing…", columns.kind)
		} else {
			line.Gap(columns.indent())
		}
		lines = append(lines, line.Add(text.Plain, segment.Text))
	}
	return lines
}
