package safetext

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Width is how many columns a safe line takes.
func Width(s string) int {
	_, width := prefix(s, len(s)*2)
	return width
}

// prefix returns how many bytes of a safe line fit in limit columns, and their width.
func prefix(s string, limit int) (n, width int) {
	for n < len(s) {
		size, w := 1, 1
		if s[n] >= utf8.RuneSelf || n+1 < len(s) && s[n+1] >= utf8.RuneSelf {
			size, w = cluster(s[n:])
		}
		if width+w > limit {
			break
		}
		n, width = n+size, width+w
	}
	return n, width
}

func cluster(s string) (size, width int) {
	r, size := utf8.DecodeRuneInString(s)
	next, _ := utf8.DecodeRuneInString(s[size:])
	if narrow(r) && (size == len(s) || narrow(next)) {
		return size, 1
	}
	text, _, width, _ := uniseg.FirstGraphemeClusterInString(s, -1)
	return len(text), width
}

// narrow covers Latin letters, punctuation and box drawing, which are most of any screen.
func narrow(r rune) bool {
	return r < 0x300 || r >= 0x2010 && r <= 0x2027 || r >= 0x2500 && r <= 0x25FC
}

// Cut makes s safe, and shortens it to width columns with an ellipsis.
func Cut(s string, width int) string {
	if width <= 0 {
		return ""
	}
	// No more than this can show, whatever the script, so a huge text costs nothing.
	if most := 16*width + utf8.UTFMax; len(s) > most {
		for most > 0 && !utf8.RuneStart(s[most]) {
			most--
		}
		s = s[:most] + "…"
	}
	s = Line(s)
	if n, _ := prefix(s, width); n == len(s) {
		return s
	}
	n, _ := prefix(s, width-1)
	return s[:n] + "…"
}

// Fit is [Cut], padded to exactly width columns.
func Fit(s string, width int) string {
	s = Cut(s, width)
	return s + strings.Repeat(" ", max(0, width-Width(s)))
}

// FitRight is [Fit] with the padding on the left.
func FitRight(s string, width int) string {
	s = Cut(s, width)
	return strings.Repeat(" ", max(0, width-Width(s))) + s
}

// Segment is one row of wrapped text.
type Segment struct {
	Text string
	// Continued is set where the row goes on from the last, with no line break in the text.
	Continued bool
}

// Wrap makes s safe and breaks it into rows of at most width columns. It drops
// nothing, not even the spaces at a break. A character wider than a row is spelled out.
func Wrap(s string, width int) []Segment {
	width = max(width, 1)
	var rows []Segment
	for line := range strings.SplitSeq(s, "\n") {
		line = Line(line)
		for continued := false; !continued || line != ""; continued = true {
			n, _ := prefix(line, width)
			if n == 0 {
				var r rune
				if r, n = utf8.DecodeRuneInString(line); Width(line[:n]) > width {
					rows, line = append(rows, spelledRows(r, width, continued)...), line[n:]
					continue
				}
			}
			if space := strings.LastIndexByte(line[:n], ' '); n < len(line) && space > n/2 {
				n = space + 1
			}
			rows, line = append(rows, Segment{line[:n], continued}), line[n:]
		}
	}
	return rows
}

func spelledRows(r rune, width int, continued bool) []Segment {
	rows := Wrap(spelled(r), width)
	rows[0].Continued = continued
	return rows
}
