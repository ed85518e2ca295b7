package text

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// palette gives each hue its number among the terminal's 256 colours.
type palette map[Style]lipgloss.Color

var (
	// eitherPalette reads on both dark and light backgrounds.
	eitherPalette = palette{
		attentionHue: "166", dangerHue: "167", Warning: "136", Busy: "32", Good: "35", Dim: "244", Keyword: "133", Literal: "30", Name: "32",
	}
	darkPalette = palette{
		attentionHue: "214", dangerHue: "203", Warning: "179", Busy: "75", Good: "78", Dim: "246", Keyword: "176", Literal: "80", Name: "75",
	}
	lightPalette = palette{
		attentionHue: "130", dangerHue: "124", Warning: "94", Busy: "25", Good: "28", Dim: "241", Keyword: "90", Literal: "23", Name: "25",
	}
)

// escapes turn a style on and off.
type escapes struct{ on, off string }

// Theme paints lines for one terminal.
type Theme struct {
	base    lipgloss.Style
	palette palette
	// known holds each style once it has been used: a frame has thousands of spans, and lipgloss is slow.
	known [256]*escapes
}

// NewTheme returns the theme dark, light or none. Any other name gives one for both backgrounds.
func NewTheme(name string, terminal io.Writer) *Theme {
	renderer := lipgloss.NewRenderer(terminal)
	if renderer.Output().EnvNoColor() {
		name = "none"
	}
	// With NO_COLOR, or a TERM that it does not know, the library would drop bold and reverse too.
	if renderer.ColorProfile() == termenv.Ascii {
		renderer.SetColorProfile(termenv.ANSI)
	}
	t := &Theme{base: renderer.NewStyle(), palette: eitherPalette}
	switch name {
	case "dark":
		t.palette = darkPalette
	case "light":
		t.palette = lightPalette
	case "none":
		t.palette = nil
	}
	return t
}

func (t *Theme) escapesOf(style Style) *escapes {
	if t.known[style] == nil {
		painter := t.base.Foreground(t.palette[style&hueMask]).Bold(style&Bold != 0).Reverse(style&Reverse != 0).
			Underline(style&Underline != 0).Italic(style&Italic != 0)
		on, off, _ := strings.Cut(painter.Render("|"), "|")
		t.known[style] = &escapes{on, off}
	}
	return t.known[style]
}

// Paint returns lines as the terminal takes them.
func (t *Theme) Paint(lines []*Line) string {
	const escapeBytes = 20
	size := len(lines)
	for _, line := range lines {
		for _, span := range line.Spans() {
			size += len(span.Text)
			if span.Style != Plain {
				size += escapeBytes
			}
		}
	}
	var frame strings.Builder
	frame.Grow(size)
	for i, line := range lines {
		if i > 0 {
			frame.WriteByte('\n')
		}
		if line != nil && line.selected {
			t.write(&frame, Reverse.Span(line.String()+blanks(line.room)))
			continue
		}
		for _, span := range line.Spans() {
			t.write(&frame, span)
		}
	}
	return frame.String()
}

func (t *Theme) write(frame *strings.Builder, span Span) {
	if span.Style == Plain {
		frame.WriteString(span.Text)
		return
	}
	escapes := t.escapesOf(span.Style)
	frame.WriteString(escapes.on)
	frame.WriteString(span.Text)
	frame.WriteString(escapes.off)
}
