// Package text lays out styled lines. A [Line] is the only way that text reaches
// the screen, so everything shown has passed through safetext, and nothing runs
// past the edge. Styles name a role, and only a [Theme] turns them into escapes.
package text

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

// Span is some text in one style. It may hold anything: a [Line] makes it safe.
type Span struct {
	Style Style
	Text  string
}

// Span returns text in this style.
func (s Style) Span(text string) Span { return Span{Style: s, Text: text} }
