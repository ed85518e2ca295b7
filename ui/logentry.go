package ui

import (
	"slices"
	"strconv"
	"strings"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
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
	number    string
	direction model.Direction
	kind      piece
	rows      []piece
	at        string
	call      string
	// unfinished is set for a call that has no result yet, and reaches is the last position that it mentions.
	unfinished, queued bool
	reaches            int
}

// logColumns holds the widths that come before an event's text.
type logColumns struct{ time, number, direction, kind int }

func (v *logView) columns(width int) logColumns {
	c := logColumns{number: max(2, len(strconv.Itoa(v.log.Len()))), direction: 6, kind: kindWidth}
	if width < 72 {
		c.kind = 0 // The kind leads the text instead.
	}
	if width >= 110 && v.row != nil && !v.row.LastEvent.IsZero() {
		c.time = 8
	}
	return c
}

func (c logColumns) indent() int {
	return 1 + c.number + 1 + c.direction + 1 + c.kind + min(c.kind, 1) + c.time + min(c.time, 1)
}

func (v *logView) entry(i, width int) *logEntry {
	room := width - v.columns(width).indent() - 1
	if entry := v.entries[i]; entry != nil && entry.width == room {
		return entry
	}
	e := v.log.Event(i)
	words := wordlog.Speaker{Number: numberer(v.log, i)}.Say(e)
	entry := &logEntry{
		key: v.log.Mark(i).Key, width: room, number: wordlog.Number(e, i), direction: e.Type.Direction(),
		kind: piece{v.paintOf(e), words.Kind}, queued: e.Queued && v.row != nil && !v.row.LastEvent.IsZero(), reaches: i,
	}
	if !e.At.IsZero() {
		entry.at = e.At.Local().Format("15:04:05")
	}
	if e.Type == model.Gap {
		entry.number, entry.direction = "", ""
	}
	if entry.queued {
		words.Notes = append(words.Notes, "queued")
	}
	if e.Type.IsCall() {
		words.Notes = append(words.Notes, v.pair(entry, e, i)...)
	}
	if width < 72 {
		words.Text = strings.TrimSpace(words.Kind + "  " + words.Text)
	}
	entry.rows = v.wrapEntry(e, words, room)
	if v.entries == nil {
		v.entries = map[int]*logEntry{}
	}
	v.entries[i] = entry
	return entry
}

// wrapEntry cuts the text to a few rows, and never the notes that follow it.
func (v *logView) wrapEntry(e model.Event, words wordlog.Words, room int) []piece {
	limit, textPaint := eventRows, plainText
	text := strings.TrimSpace(words.Text[:min(len(words.Text), 8*messageRows*room)])
	switch {
	case e.Type == model.UserMessage || e.Type == model.AgentMessage:
		limit = messageRows
	case e.Type.IsResult() || e.Type.IsBookkeeping() || e.Type == model.SessionUsage || e.Type == model.Gap:
		textPaint = v.theme.dim
	}
	segments := slices.DeleteFunc(safetext.Wrap(text, room), func(s safetext.Segment) bool { return s.Text == "" })
	rows := []piece{{textPaint, ""}}
	if len(segments) > limit {
		segments = shorten(segments, limit, room)
	}
	for i, segment := range segments {
		rows = append(rows[:i], piece{textPaint, segment.Text})
	}
	notes, last := safetext.Line(strings.Join(words.Notes, "  ")), &rows[len(rows)-1]
	switch {
	case notes == "":
	case safetext.Width(last.text)+2+safetext.Width(notes) <= room:
		last.text += noteMark + notes
	default:
		for _, segment := range safetext.Wrap(notes, room) {
			rows = append(rows, piece{v.theme.dim, segment.Text})
		}
	}
	return rows
}

// noteMark parts a row's text from its notes. Safe text cannot hold it.
const noteMark = "\x00"

func (v *logView) paintOf(e model.Event) paint {
	t := &v.theme
	switch {
	case e.Type == model.SessionError || e.Type == model.Unreadable || e.Field("is_error") == "true":
		return t.danger
	case e.Type.Direction() == model.In:
		return t.busy
	case e.Type.IsBookkeeping() || e.Type.IsResult() || e.Type == model.SessionUsage:
		return t.dim
	case e.Type.Direction() == model.Status:
		return t.warning
	}
	return plainText
}

func (v *logView) entryLines(i, width int, selected bool) []string {
	t, entry, columns := &v.theme, v.entry(i, width), v.columns(width)
	sign, kind := piece{t.bold, " "}, entry.kind
	if v.row != nil {
		if _, waits := v.row.Awaited(entry.call); waits {
			sign, kind.paint = piece{t.attention, glyphs[model.NeedsAction]}, t.attention
		}
	}
	if slices.Contains(v.proof, i) {
		sign, kind.paint = piece{t.attention, "»"}, t.attention
	}
	if selected {
		sign.text = "▸"
	}
	lines := make([]string, len(entry.rows))
	for j, row := range entry.rows {
		l := highlighted(width, selected && v.scrolled && j == 0, t.selected)
		if j == 0 {
			l.add(sign.paint, sign.text).columnRight(t.dim, entry.number, columns.number).optional(t.dim, entry.at, columns.time).
				column(kind.paint, string(entry.direction), columns.direction).optional(kind.paint, kind.text, columns.kind)
		} else {
			l.gap(columns.indent())
		}
		text, notes, _ := strings.Cut(row.text, noteMark)
		if v.addMatches(l, row.paint, text); notes != "" {
			l.gap(2).add(t.dim, notes)
		}
		lines[j] = l.String()
	}
	return lines
}

// addMatches adds text with the search's matches picked out.
func (v *logView) addMatches(l *line, p paint, text string) {
	lower := strings.ToLower(text)
	for v.query != "" && len(lower) == len(text) {
		at := strings.Index(lower, v.query)
		if at < 0 {
			break
		}
		end := at + len(v.query)
		l.put(p, text[:at]).put(v.theme.banner, text[at:end])
		text, lower = text[end:], lower[end:]
	}
	l.put(p, text)
}

// previewLines shows the end of the text that the agent is writing.
func (v *logView) previewLines(width, height int) []string {
	if v.row == nil || v.row.Preview == "" {
		return nil
	}
	columns, text := v.columns(width), v.row.Preview
	room := width - columns.indent() - 1
	text = strings.ToValidUTF8(text[max(0, len(text)-8*messageRows*room):], "")
	segments := safetext.Wrap(text+"▏", room)
	var lines []string
	for _, segment := range segments[max(0, len(segments)-max(1, min(messageRows, height/2))):] {
		l := newLine(width).gap(columns.indent())
		if len(lines) == 0 {
			l = newLine(width).gap(columns.number+2).optional(plainText, "", columns.time).
				column(plainText, string(model.Out), columns.direction).optional(v.theme.dim, "writing…", columns.kind)
		}
		lines = append(lines, l.add(plainText, segment.Text).String())
	}
	return lines
}
