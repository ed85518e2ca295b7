package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"blaiseboard/internal/history/words"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
)

// phrase is one term's words, which must follow each other. The last may be only the start of a word.
type phrase struct {
	words []string
	// literal is for a term that has no word in it, such as "=>".
	literal string
}

func newPhrase(text string) phrase { return phrase{words: words.List(text), literal: text} }

// place is a stretch of a text, in bytes.
type place struct{ start, end int }

// find returns the first place where the phrase stands.
func (p phrase) find(text string) (place, bool) {
	if len(p.words) == 0 {
		at := strings.Index(text, p.literal)
		return place{at, at + len(p.literal)}, at >= 0
	}
	// starts[n] is where a run began that has matched the phrase's first n words so far, or -1.
	last := len(p.words) - 1
	starts := slices.Repeat([]int{-1}, len(p.words))
	for word := range words.In(text) {
		starts[0] = word.Start
		if starts[last] >= 0 && bytes.HasPrefix(word.Folded, []byte(p.words[last])) {
			return place{starts[last], word.End}, true
		}
		for n := last; n > 0; n-- {
			starts[n] = -1
			if string(word.Folded) == p.words[n-1] {
				starts[n] = starts[n-1]
			}
		}
	}
	return place{}, false
}

// HasWords reports whether the query says anything about a text.
func (q *Query) HasWords() bool { return len(q.phrases)+len(q.without) > 0 }

// Matches reports whether a text meets the query's words.
func (q *Query) Matches(text string) bool {
	_, matches := q.match(text)
	return matches
}

// match also returns the place of the first term.
func (q *Query) match(text string) (first place, matches bool) {
	for i, p := range q.phrases {
		at, found := p.find(text)
		if !found {
			return place{}, false
		}
		if i == 0 {
			first = at
		}
	}
	return first, !slices.ContainsFunc(q.without, func(p phrase) bool {
		_, found := p.find(text)
		return found
	})
}

// pathIn returns the path or the command by which a call names a file, or "".
func pathIn(e model.Event, file string) string {
	if !e.Type.IsCall() {
		return ""
	}
	input, wanted := toolinput.Parse(e.Input()), strings.ReplaceAll(file, `\`, "/")
	for _, text := range append(input.Files(), input.Text("command")) {
		if _, found := newPhrase(file).find(text); found && strings.Contains(strings.ReplaceAll(strings.ToLower(text), `\`, "/"), wanted) {
			return text
		}
	}
	return ""
}

// Snippet is a match with some of the text around it, on one line.
type Snippet struct{ Before, Match, After string }

func (s Snippet) String() string { return s.Before + s.Match + s.After }

func snippetAt(text string, at place) Snippet {
	const before, longestMatch, after = 24, 80, 120
	if at.end-at.start > longestMatch {
		at.end = runeStart(text, at.start+longestMatch)
	}
	from, to := wordStart(text, at.start-before), runeStart(text, at.end+after)
	s := Snippet{Before: oneLine(text[from:at.start]), Match: oneLine(text[at.start:at.end]), After: oneLine(text[at.end:to])}
	if from > 0 {
		s.Before = "…" + s.Before
	}
	if to < len(text) {
		s.After += "…"
	}
	return s
}

// wordStart moves an offset back to the start of its word, unless that is far.
func wordStart(text string, at int) int {
	const reach = 10
	if at <= reach {
		return 0
	}
	if blank := strings.LastIndexAny(text[at-reach:at], " \t\n"); blank >= 0 {
		return at - reach + blank + 1
	}
	return runeStart(text, at)
}

// runeStart moves an offset back into the text, and to the start of a character.
func runeStart(text string, at int) int {
	at = max(0, min(at, len(text)))
	// The bound is for bytes that are not UTF-8, which may hold no start.
	for least := max(0, at-utf8.UTFMax); at > least && at < len(text) && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}

// oneLine makes each run of blanks one space.
func oneLine(text string) string {
	joined := strings.Join(strings.Fields("."+text+"."), " ")
	return joined[1 : len(joined)-1]
}
