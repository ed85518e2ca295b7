package safetext

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxJoined is how many characters may join one letter before the rest are spelled out.
const maxJoined = 3

// Parts gives s as safe text in parts, and says of each whether it is the mark of
// a character. Unlike [Line] it drops nothing at all, so it suits a call's input.
func Parts(s string) iter.Seq2[string, bool] {
	return func(yield func(text string, isMark bool) bool) {
		cluster, plainFrom := newClusterCount(), 0
		for at := 0; at < len(s); {
			r, size := utf8.DecodeRuneInString(s[at:])
			mark := markOf(r, s[at:at+size])
			if mark == "" && !cluster.takes(r) {
				mark = spelled(r)
			}
			if mark != "" {
				if plainFrom < at && !yield(s[plainFrom:at], false) || !yield(mark, true) {
					return
				}
				cluster, plainFrom = newClusterCount(), at+size
			}
			at += size
		}
		if plainFrom < len(s) {
			yield(s[plainFrom:], false)
		}
	}
}

// markOf returns what stands for a character that cannot be drawn as itself, or "".
func markOf(r rune, encoded string) string {
	switch {
	case r >= ' ' && r <= '~':
		return ""
	case r == '\n':
		return "⏎"
	case r == '\t':
		return TabMark
	case r < ' ':
		return string('␀' + r)
	case r == 0x7f:
		return "␡"
	case r == utf8.RuneError && len(encoded) == 1:
		return fmt.Sprintf("<0x%02X>", encoded[0])
	case invisible(r), unicode.In(r, disputed, tooNew):
		return spelled(r)
	}
	return ""
}

// TabMark stands for a tab.
const TabMark = "⇥ "

func spelled(r rune) string { return fmt.Sprintf("<U+%04X>", r) }

// clusterCount follows one cluster: a letter, and the characters that are drawn as part of it.
type clusterCount struct {
	last rune
	// joined counts the characters after the letter, and links the consonants that viramas have chained to it.
	joined, links int
}

// newClusterCount has no letter yet, so there is nothing for a character to join.
func newClusterCount() clusterCount { return clusterCount{joined: maxJoined} }

// takes counts the next character, and reports whether it may be drawn as itself.
func (c *clusterCount) takes(r rune) bool {
	switch {
	case joinsAnything(r), leadingJamo(c.last) && unicode.Is(unicode.Hangul, r):
		c.joined++
	case virama(c.last):
		c.joined = 0
	default:
		c.joined, c.links = 0, 0
	}
	if virama(r) {
		c.links++
	}
	c.last = r
	return c.joined <= maxJoined && c.links <= maxJoined
}

// joinsAnything reports whether a character is drawn as part of the one before it.
func joinsAnything(r rune) bool {
	const thaiAm, laoAm = 0x0E33, 0x0EB3
	skinTone := r >= 0x1F3FB && r <= 0x1F3FF
	trailingJamo := r >= 0x1160 && r <= 0x11FF || r >= 0xD7B0 && r <= 0xD7FF
	return r >= 0x300 && (skinTone || trailingJamo || r == thaiAm || r == laoAm || unicode.In(r, unicode.M, unicode.Other_Grapheme_Extend))
}

func leadingJamo(r rune) bool { return r >= 0x1100 && r <= 0x115F || r >= 0xA960 && r <= 0xA97F }

func virama(r rune) bool {
	return r >= 0x900 && strings.ContainsRune("\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d", r)
}

// disputed holds the characters whose width differs between terminals, and the
// letters that join the character after them, whatever that is.
var disputed = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0D4E, Hi: 0x0D4E, Stride: 1},
		{Lo: 0x2630, Hi: 0x2637, Stride: 1},
		{Lo: 0x268A, Hi: 0x268F, Stride: 1},
		{Lo: 0x3248, Hi: 0x324F, Stride: 1},
		{Lo: 0x4DC0, Hi: 0x4DFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x111C2, Hi: 0x111C3, Stride: 1},
		{Lo: 0x1193F, Hi: 0x11941, Stride: 2},
		{Lo: 0x11A3A, Hi: 0x11A3A, Stride: 1},
		{Lo: 0x11A84, Hi: 0x11A89, Stride: 1},
		{Lo: 0x11D46, Hi: 0x11D46, Stride: 1},
		{Lo: 0x1D300, Hi: 0x1D376, Stride: 1},
	},
}

// tooNew holds what Unicode 15 added. Where the C library does not know a character, tmux draws nothing for it.
var tooNew = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0CF3, Hi: 0x0CF3, Stride: 1}, {Lo: 0x0ECE, Hi: 0x0ECE, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x10EFD, Hi: 0x10EFF, Stride: 1}, {Lo: 0x1123F, Hi: 0x11241, Stride: 1}, {Lo: 0x11B00, Hi: 0x11B09, Stride: 1},
		{Lo: 0x11F00, Hi: 0x11F59, Stride: 1}, {Lo: 0x1342F, Hi: 0x13455, Stride: 1}, {Lo: 0x1B132, Hi: 0x1B132, Stride: 1},
		{Lo: 0x1B155, Hi: 0x1B155, Stride: 1}, {Lo: 0x1D2C0, Hi: 0x1D2D3, Stride: 1}, {Lo: 0x1DF25, Hi: 0x1DF2A, Stride: 1},
		{Lo: 0x1E030, Hi: 0x1E08F, Stride: 1}, {Lo: 0x1E4D0, Hi: 0x1E4F9, Stride: 1}, {Lo: 0x1F6DC, Hi: 0x1F6DC, Stride: 1},
		{Lo: 0x1F774, Hi: 0x1F77F, Stride: 1}, {Lo: 0x1F7D9, Hi: 0x1F7D9, Stride: 1}, {Lo: 0x1FA75, Hi: 0x1FA77, Stride: 1},
		{Lo: 0x1FA87, Hi: 0x1FA88, Stride: 1}, {Lo: 0x1FAAD, Hi: 0x1FAAF, Stride: 1}, {Lo: 0x1FABB, Hi: 0x1FABF, Stride: 1},
		{Lo: 0x1FACE, Hi: 0x1FACF, Stride: 1}, {Lo: 0x1FADA, Hi: 0x1FADB, Stride: 1}, {Lo: 0x1FAE8, Hi: 0x1FAE8, Stride: 1},
		{Lo: 0x1FAF7, Hi: 0x1FAF8, Stride: 1}, {Lo: 0x2B739, Hi: 0x2B739, Stride: 1}, {Lo: 0x31350, Hi: 0x323AF, Stride: 1},
	},
}
