package dialog

import (
	"slices"
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"

	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/text"
)

// draft is text of many lines with a cursor in it. The bubbles' text area is not used, as it turns a pasted tab into spaces.
type draft struct {
	runes []rune
	at    int
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (d *draft) Value() string { return string(d.runes) }

func (d *draft) SetValue(value string) {
	*d = draft{}
	d.insert(value)
}

func (d *draft) insert(typed string) {
	runes := []rune(lineBreaks.Replace(typed))
	d.runes = slices.Insert(d.runes, d.at, runes...)
	d.at += len(runes)
}

// deleteTo deletes from the cursor to a place on either side of it.
func (d *draft) deleteTo(place int) {
	from, to := max(0, min(place, d.at)), min(len(d.runes), max(place, d.at))
	d.runes, d.at = slices.Delete(d.runes, from, to), from
}

func (d *draft) lineStart(at int) int {
	for at > 0 && d.runes[at-1] != '\n' {
		at--
	}
	return at
}

func (d *draft) lineEnd(at int) int {
	for at < len(d.runes) && d.runes[at] != '\n' {
		at++
	}
	return at
}

func (d *draft) wordStart() int {
	at := d.at
	for at > 0 && unicode.IsSpace(d.runes[at-1]) {
		at--
	}
	for at > 0 && !unicode.IsSpace(d.runes[at-1]) {
		at--
	}
	return at
}

func (d *draft) wordEnd() int {
	at := d.at
	for at < len(d.runes) && unicode.IsSpace(d.runes[at]) {
		at++
	}
	for at < len(d.runes) && !unicode.IsSpace(d.runes[at]) {
		at++
	}
	return at
}

// toLineOf moves to the line that holds a place, and keeps the column where it can.
func (d *draft) toLineOf(place int) {
	if place >= 0 && place <= len(d.runes) {
		d.at = min(d.lineStart(place)+d.at-d.lineStart(d.at), d.lineEnd(place))
	}
}

func (d *draft) Press(key tea.KeyMsg) {
	if (key.Type == tea.KeyRunes || key.Type == tea.KeySpace) && !key.Alt {
		d.insert(string(key.Runes))
		return
	}
	switch key.String() {
	case "alt+enter", "ctrl+j":
		d.insert("\n")
	case "tab":
		d.insert("\t")
	case "backspace", "ctrl+h":
		d.deleteTo(d.at - 1)
	case "delete", "ctrl+d":
		d.deleteTo(d.at + 1)
	case "ctrl+w", "alt+backspace":
		d.deleteTo(d.wordStart())
	case "ctrl+u":
		d.deleteTo(d.lineStart(d.at))
	case "ctrl+k":
		d.deleteTo(d.lineEnd(d.at))
	default:
		d.move(key.String())
	}
}

func (d *draft) move(key string) {
	switch key {
	case "left", "ctrl+b":
		d.at = max(0, d.at-1)
	case "right", "ctrl+f":
		d.at = min(len(d.runes), d.at+1)
	case "alt+left", "ctrl+left", "alt+b":
		d.at = d.wordStart()
	case "alt+right", "ctrl+right", "alt+f":
		d.at = d.wordEnd()
	case "home", "ctrl+a":
		d.at = d.lineStart(d.at)
	case "end", "ctrl+e":
		d.at = d.lineEnd(d.at)
	case "up":
		d.toLineOf(d.lineStart(d.at) - 1)
	case "down":
		d.toLineOf(d.lineEnd(d.at) + 1)
	}
}

// View returns the rows around the cursor. It wraps no more than could show, so a huge paste costs nothing.
func (d *draft) View(width, height int) []*text.Line {
	const lead, reach = " > ", 4
	room := width - len(lead) - 1
	from, to := max(0, d.at-reach*height*room), min(len(d.runes), d.at+height*room)
	before := []text.Span{text.Plain.Span(string(d.runes[from:d.at])), text.Caret}
	rows := text.Wrap(append(before, text.Plain.Span(string(d.runes[d.at:to]))), room)
	cursorRow := slices.IndexFunc(rows, func(row text.Row) bool { return slices.Contains(row.Line.Spans(), text.Caret) })
	top := max(0, min(cursorRow-height/2, len(rows)-height))
	var lines []*text.Line
	for i, row := range rows[top:min(len(rows), top+height)] {
		sign := safetext.Fit("", len(lead))
		if top+i == 0 && from == 0 {
			sign = lead
		}
		lines = append(lines, text.NewLine(width).Add(text.Bold, sign).AddLine(row.Line))
	}
	return lines
}
