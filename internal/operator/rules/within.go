package rules

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// nameSigns stand before or after a file's name within a word, as in @name, HEAD:name or open('name').
	nameSigns = "@<>:=,;|&()[]{}'\"`"
	// maxFlagsBeforeName bounds the short flags that are taken to stand before a name, as in -rnfNAME.
	maxFlagsBeforeName = 8
)

// namesWithin returns the parts of some words that a program may take for a file's name.
func namesWithin(words []string) (names []string) {
	isSign := func(r rune) bool { return strings.ContainsRune(nameSigns, r) }
	for _, word := range words {
		for _, part := range strings.FieldsFunc(word, isSign) {
			// A space may be part of the name, or may end it.
			for _, name := range slices.Compact(append([]string{part}, strings.FieldsFunc(part, unicode.IsSpace)...)) {
				names = append(names, name)
				for flags := range min(len(shortLetters(name)), maxFlagsBeforeName) {
					names = append(names, name[2+flags:])
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
