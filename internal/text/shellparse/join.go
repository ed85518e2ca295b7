package shellparse

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Join writes words as a command line that a shell reads back as the same words.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			quoted[i] = Join(strconv.Quote(word)) // No shell word holds a null byte, so it is spelled out.
		}
	}
	return strings.Join(quoted, " ")
}
