//go:build unix

package termtest

import (
	"fmt"
	"html"
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

const (
	cellWidth, cellHeight = 9, 19
	margin                = 12
)

// Background is a terminal's default colours.
type Background struct{ Paper, Ink string }

// The two backgrounds.
var (
	Dark  = Background{"#16181d", "#d8dee9"}
	Light = Background{"#ffffff", "#1f2328"}
)

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

// Picture draws the screen as SVG. Each character is placed in its cell, so that any font keeps the columns.
func (t *Terminal) Picture(on Background) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	width, height := t.emulator.Width(), t.emulator.Height()
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-size="15" font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace">`+"\n",
		width*cellWidth+2*margin, height*cellHeight+2*margin)
	fmt.Fprintf(&svg, `<rect width="100%%" height="100%%" rx="6" fill="%s"/>`+"\n", on.Paper)
	for y := range height {
		for x := 0; x < width; {
			x = t.drawRun(&svg, on, x, y)
		}
	}
	return svg.String() + "</svg>\n"
}

// drawRun draws the cells from x on that share a style, and returns where they end.
func (t *Terminal) drawRun(svg *strings.Builder, on Background, from, y int) (to int) {
	style := t.emulator.CellAt(from, y).Style
	var text, word strings.Builder
	start := from
	endWord := func(next int) {
		if word.Len() > 0 {
			fmt.Fprintf(&text, `<tspan x="%d">%s</tspan>`, margin+start*cellWidth, html.EscapeString(word.String()))
		}
		word.Reset()
		start = next
	}
	for to = from; to < t.emulator.Width() && t.emulator.CellAt(to, y).Style.Equal(&style); to++ {
		switch content := t.emulator.CellAt(to, y).Content; {
		case strings.TrimSpace(content) == "":
			endWord(to + 1)
		case len(content) > 1 && !strings.ContainsAny(content, "─━"):
			word.WriteString(content)
			endWord(to + 1) // A glyph from another font may be of another width.
		default:
			word.WriteString(content)
		}
	}
	endWord(to)
	ink, top, weight := hex(style.Fg, on.Ink), margin+y*cellHeight, ""
	if style.Attrs&uv.AttrReverse != 0 {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", margin+from*cellWidth, top, (to-from)*cellWidth, cellHeight, ink)
		ink = on.Paper
	}
	if style.Attrs&uv.AttrBold != 0 {
		weight = ` font-weight="bold"`
	}
	if text.Len() > 0 {
		fmt.Fprintf(svg, `<text y="%d" fill="%s"%s>%s</text>`+"\n", top+14, ink, weight, &text)
	}
	return to
}
