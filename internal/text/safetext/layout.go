package safetext

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Width is the most columns that a safe line takes, in any terminal.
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

// cluster measures a letter and what joins it. Some terminals draw those in one glyph, and
// others give each character its cells. It takes the larger, so that no row runs past the edge.
func cluster(s string) (size, width int) {
	first, size := utf8.DecodeRuneInString(s)
	width = runeWidth(first)
	for size < len(s) {
		next, n := utf8.DecodeRuneInString(s[size:])
		switch {
		case size == n && flagLetter(first) && flagLetter(next):
			// Two make one flag, of two cells.
		case joinsAnything(next):
			width += runeWidth(next)
		default:
			return size, width
		}
		size += n
	}
	return size, width
}

func flagLetter(r rune) bool { return r >= 0x1F1E6 && r <= 0x1F1FF }

// alsoWide holds the tone marks, Japanese signs and skin tones that take two cells, where the library counts fewer.
var alsoWide = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x302E, Hi: 0x303D, Stride: 1}, {Lo: 0x3297, Hi: 0x3299, Stride: 1}},
	R32: []unicode.Range32{{Lo: 0x16FF0, Hi: 0x16FF1, Stride: 1}, {Lo: 0x1F200, Hi: 0x1F265, Stride: 1}, {Lo: 0x1F3FB, Hi: 0x1F3FF, Stride: 1}},
}

func runeWidth(r rune) int {
	switch {
	case narrow(r):
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me):
		return 0
	case unicode.Is(alsoWide, r):
		return 2
	}
	return max(1, uniseg.StringWidth(string(r)))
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
			n := Break(line, width)
			if n == 0 {
				var r rune
				if r, n = utf8.DecodeRuneInString(line); Width(line[:n]) > width {
					rows, line = append(rows, spelledRows(r, width, continued)...), line[n:]
					continue
				}
			}
			rows, line = append(rows, Segment{line[:n], continued}), line[n:]
		}
	}
	return rows
}

// Break returns how many bytes of a safe line go on a row of width columns. It prefers to end at a space.
func Break(safe string, width int) int {
	n, _ := prefix(safe, width)
	space := strings.LastIndexByte(safe[:n], ' ')
	if n == len(safe) || space <= n/2 {
		return n
	}
	size, _ := cluster(safe[space:])
	return space + size
}

func spelledRows(r rune, width int, continued bool) []Segment {
	rows := Wrap(spelled(r), width)
	rows[0].Continued = continued
	return rows
}

// CutStart is [Cut] that keeps the end of s.
func CutStart(s string, width int) string {
	const mostBytesInACell = 64
	safe := Line(strings.ToValidUTF8(s[max(0, len(s)-mostBytesInACell*max(width, 1)):], ""))
	if Width(safe) <= width {
		return safe
	}
	runes := []rune(safe)
	from := sort.Search(len(runes), func(i int) bool { return Width(string(runes[i:])) < width })
	return Cut("…"+string(runes[from:]), width)
}
