package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/text"
)

const (
	// A document holds about this much once it is folded. The rest is left to the pager.
	maxContentBytes, maxContentLines = 512 << 10, 10_000
	// A run folds at foldFrom characters, or with foldFromBreaks empty lines.
	foldFrom, foldFromBreaks = 40, 3
)

// content is passages as lines of safe text. It is the same at every width.
type content struct {
	lines []contentLine
	// size counts the bytes of the lines, with one for the end of each.
	size      int
	signWidth int
	omitted   []string
}

type contentLine struct {
	sign   text.Span
	indent int
	spans  []text.Span
	// from is where the line starts in the content. source is how many bytes of the passages it stands for.
	from, source int
}

// contentBuilder folds and marks the text of one passage after another.
type contentBuilder struct {
	content
	passage    Passage
	lineNumber int
}

func newContent(passages []Passage) content {
	b := contentBuilder{content: content{signWidth: 1}}
	for _, p := range passages {
		b.passage, b.lineNumber = p, 1
		if !b.full() {
			b.startLine(p.Sign)
		}
		for _, span := range p.Spans {
			if rest := b.addSpan(span); rest != "" {
				b.omitted = append(b.omitted, rest)
			}
		}
	}
	if len(b.omitted) > 0 {
		b.passage = Passage{}
		b.startLine(text.Warning.Span("…"))
		b.put(text.Warning, humanize.Count(b.omittedBytes(), "more byte")+" not shown here. The pager has all of it.", 0)
	}
	return b.content
}

func (c *content) omittedBytes() (n int) {
	for _, rest := range c.omitted {
		n += len(rest)
	}
	return n
}

func (b *contentBuilder) full() bool {
	return b.size >= maxContentBytes || len(b.lines) >= maxContentLines
}

func (b *contentBuilder) startLine(sign text.Span) {
	if b.passage.Numbered {
		sign = text.Dim.Span(strconv.Itoa(b.lineNumber))
	}
	b.signWidth = max(b.signWidth, text.Width(sign))
	b.lines = append(b.lines, contentLine{sign: sign, indent: b.passage.Indent, from: b.size})
	b.size++
}

// put adds safe text, which stands for some bytes of the passage.
func (b *contentBuilder) put(style text.Style, safe string, source int) {
	line := &b.lines[len(b.lines)-1]
	line.source += source
	if safe != "" {
		line.spans = append(line.spans, style.Span(safe))
		b.size += len(safe)
	}
}

// addSpan returns the text that there was no room for.
func (b *contentBuilder) addSpan(span text.Span) (rest string) {
	for rest = span.Text; rest != "" && !b.full(); {
		n, mark := foldAt(rest)
		switch {
		case mark != "":
			b.put(text.Warning, mark, n)
			b.lineNumber += strings.Count(rest[:n], "\n")
		case rest[0] == '\n':
			n = 1
			b.put(text.Plain, "", n)
			b.lineNumber++
			b.startLine(b.passage.Margin)
		default:
			n = plainLength(rest)
			b.addMarked(span.Style, rest[:n])
		}
		rest = rest[n:]
	}
	return rest
}

func (b *contentBuilder) addMarked(style text.Style, words string) {
	b.put(style, "", len(words))
	for part, isMark := range safetext.Parts(words) {
		switch {
		case !isMark:
			b.put(style, part, 0)
		case part == safetext.TabMark:
			b.put(text.Dim, part, 0)
		default:
			b.put(text.Warning, part, 0)
		}
	}
}

// plainLength measures the text up to the next line break or fold. It stops after a few
// kilobytes, so that the builder can see in time that it is full.
func plainLength(s string) (n int) {
	const most = 4 << 10
	for n < len(s) && n < most && s[n] != '\n' {
		run, mark := foldAt(s[n:])
		if mark != "" {
			break
		}
		n += run
	}
	return n
}

// foldAt returns the mark for a run at the start of s, and the run's length. Where
// nothing folds, it returns how much can be passed over, which never includes a line break.
func foldAt(s string) (n int, mark string) {
	if isBlank(s[0]) {
		return foldBlanks(s)
	}
	r, size := utf8.DecodeRuneInString(s)
	character := s[:size]
	for n = size; strings.HasPrefix(s[n:], character); {
		n += size
	}
	switch count := n / size; {
	case r == utf8.RuneError && size == 1 && count < foldFrom:
		return size, ""
	case count < foldFrom:
		return n, ""
	case r == utf8.RuneError && size == 1:
		// The last byte is left out, as it may begin a whole character.
		return n - 1, fmt.Sprintf("⟨%d × 0x%02X⟩", count-1, s[0])
	case r > ' ' && r <= '~':
		return n, fmt.Sprintf("⟨%d × %c⟩", count, r)
	default:
		return n, fmt.Sprintf("⟨%d × %U⟩", count, r)
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// foldBlanks leaves the last line break and the indent after it, so that the next words still begin a row.
func foldBlanks(s string) (n int, mark string) {
	for n < len(s) && isBlank(s[n]) {
		n++
	}
	if lastBreak := strings.LastIndexByte(s[:n], '\n'); lastBreak >= 0 {
		n = lastBreak
	}
	run := s[:n]
	if n < foldFrom && strings.Count(run, "\n") < foldFromBreaks {
		beforeBreak, _, _ := strings.Cut(run, "\n")
		return len(beforeBreak), ""
	}
	var counts []string
	for _, blank := range []struct{ character, name string }{{"\n", "line break"}, {" ", "space"}, {"\t", "tab"}, {"\r", "carriage return"}} {
		if count := strings.Count(run, blank.character); count > 0 {
			counts = append(counts, humanize.Count(count, blank.name))
		}
	}
	return n, "⟨" + strings.Join(counts, ", ") + "⟩"
}
