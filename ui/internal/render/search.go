package render

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/text/toolinput"
	"blaiseboard/model"
	"blaiseboard/ui/internal/text"
)

// Matches returns where a lower-case query is in a text, in any letter case.
func Matches(words, query string) (found []text.Range) {
	if query == "" {
		return nil
	}
	lower := lowerInPlace(words)
	for at := 0; ; {
		next := strings.Index(lower[at:], query)
		if next < 0 {
			return found
		}
		at += next + len(query)
		found = append(found, text.Range{From: at - len(query), To: at})
	}
}

// Query is typed words as [Matches] takes them.
func Query(typed string) string { return lowerInPlace(typed) }

// lowerInPlace leaves alone the few letters whose lower case has another length, so that every place stays the same.
func lowerInPlace(words string) string {
	if !utf8.ValidString(words) {
		return words
	}
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, words)
}

// InputText is the values of a call's input, decoded.
func InputText(call model.Event) string {
	input := toolinput.Parse(call.Input())
	var values strings.Builder
	for _, field := range input.Fields {
		values.WriteString(field.Value + "\n")
	}
	return values.String() + input.Rest
}

// EventText is all that a search of the numbered events looks in.
func EventText(e model.Event) string {
	words := wordlog.Speaker{Number: func(string) string { return "" }}.Say(e)
	texts := append([]string{words.Text, words.Kind, e.ID}, words.Notes...)
	if e.Type.IsCall() {
		texts = append(texts, InputText(e))
	}
	return strings.Join(texts, "\n")
}

// excerpt is the first match in a text with what leads up to it, or "".
func excerpt(words, query string, width int) string {
	at := strings.Index(lowerInPlace(words), query)
	if at < 0 {
		return ""
	}
	around := words[max(0, at-width/3):min(len(words), at+4*width)]
	return "…" + strings.ReplaceAll(strings.ToValidUTF8(around, ""), "\n", " ")
}
