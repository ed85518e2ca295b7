package safetext

import (
	"regexp"
	"strings"
)

var (
	// The first two choices are no markup, and stay as they are: an id such as sesn_01, and an amount.
	markup = regexp.MustCompile("[[:alnum:]]+(?:_+[[:alnum:]]+)+|\\$\\d|[\\\\`*\\[\\]<>|~&_$#]")
	// live is a mention, a link or a reference to a ticket. Sites find those after they undo escapes, but not in code.
	live = regexp.MustCompile(`(?i)[\w.+-]*(?:@\w|://|\bwww\.|#\d)[\w.+:/?=&%#@~-]*`)
)

// Markdown returns s as one line that renders as it was typed, also in a table. It links nowhere, and mentions nobody.
func Markdown(s string) string {
	s = Line(s)
	var b strings.Builder
	done := 0
	for _, at := range live.FindAllStringIndex(s, -1) {
		b.WriteString(escapeMarkup(s[done:at[0]]) + "`" + s[at[0]:at[1]] + "`")
		done = at[1]
	}
	return b.String() + escapeMarkup(s[done:])
}

func escapeMarkup(s string) string {
	return markup.ReplaceAllStringFunc(s, func(found string) string {
		switch {
		case len(found) > 1:
			return found
		case found == "`":
			return "&#96;" // Beside a span of code, an escaped one would still count as part of its fence.
		}
		return `\` + found
	})
}
