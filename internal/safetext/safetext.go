// Package safetext makes a session's text safe to show. Nothing that it
// returns can act on a terminal, and nothing in the text is hidden.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// maxMarks is how many combining marks may pile on one letter before they are spelled out.
const maxMarks = 3

// Line returns s as one line. Control, bidirectional and invisible characters become visible marks.
func Line(s string) string {
	if printableASCII(s) {
		return s
	}
	var b strings.Builder
	var last rune
	marks := maxMarks
	for i, r := range s {
		combining := r >= 0x300 && unicode.In(r, unicode.Mn, unicode.Me)
		switch {
		case r == '\n':
			b.WriteRune('⏎')
		case r == '\t':
			b.WriteString("⇥ ")
		case r < ' ':
			b.WriteRune('␀' + r)
		case r == 0x7f:
			b.WriteRune('␡')
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD"):
			fmt.Fprintf(&b, "<0x%02X>", s[i])
		case r == 0xFE0F && unicode.Is(unicode.So, last):
			// It only asks for the symbol in colour, at a width that terminals disagree on.
		case invisible(r), combining && marks >= maxMarks:
			fmt.Fprintf(&b, "<U+%04X>", r)
		default:
			b.WriteRune(r)
		}
		if marks++; !combining {
			marks = 0
		}
		last = r
	}
	return b.String()
}

// Lines is [Line] for each line of s.
func Lines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// JSON escapes what [Line] would mark. The result is the same JSON value.
func JSON(s string) string {
	if printableASCII(strings.TrimSuffix(s, "\n")) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if r != 0x7f && !invisible(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

func invisible(r rune) bool {
	const brailleBlank, objectReplacement = 0x2800, 0xFFFC
	return r > 0x7f && (!unicode.IsPrint(r) || r == brailleBlank || r == objectReplacement ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point))
}
