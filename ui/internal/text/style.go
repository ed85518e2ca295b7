// Package text lays out styled lines. A [Line] is the only way that text reaches
// the screen, so everything shown has passed through safetext, and nothing runs
// past the edge. Styles name a role, and only a [Theme] turns them into escapes.
package text

import "slices"

// Style is one hue, with any attributes added by |.
type Style uint8

// The hues. Two hues cannot be combined.
const (
	Plain Style = iota
	Dim
	Warning
	Busy
	Good
	attentionHue
	dangerHue
	// Keyword, Literal and Name are for source code.
	Keyword
	Literal
	Name
	// caretHue has no colour. It only tells the caret from a session's text.
	caretHue

	hueMask Style = 0x0F
)

// The attributes.
const (
	Bold Style = 0x10 << iota
	Reverse
	Underline
	Italic
)

// The styles that are both a hue and an attribute. Colour is spent on what needs a person.
const (
	Attention = attentionHue | Bold
	Danger    = dangerHue | Bold
	Banner    = Attention | Reverse
	// Removed is the hue of Danger, for the many lines of a diff.
	Removed = dangerHue
	// Key is for the name of a key.
	Key = Bold
)

// Caret marks where typing goes.
var Caret = Span{Style: caretHue | Bold, Text: "▏"}

// FindCaret returns the cell of the last [Caret] in some lines.
func FindCaret(lines []*Line) (column, row int, found bool) {
	for row, line := range slices.Backward(lines) {
		if at := slices.Index(line.Spans(), Caret); at >= 0 {
			return Width(line.Spans()[:at]...), row, true
		}
	}
	return 0, 0, false
}

// Span is some text in one style. It may hold anything: a [Line] makes it safe.
type Span struct {
	Style Style
	Text  string
}

// Span returns text in this style.
func (s Style) Span(text string) Span { return Span{Style: s, Text: text} }
