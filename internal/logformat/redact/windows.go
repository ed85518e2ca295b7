package redact

import (
	"slices"
	"strings"
)

// window is a part of a text that is worth running a pattern on.
type window struct{ start, end int }

// lowerASCII changes no byte's place, unlike strings.ToLower.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if c >= 'A' && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

func holdsAny(lower string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}

// windowsAround gives each line that holds a hint, and one of the signs if there are any, with some lines after it.
// Windows that touch are joined.
func windowsAround(lower string, hints, signs []string, linesAfter int) []window {
	if !holdsAny(lower, hints) {
		return nil
	}
	var windows []window
	start, wanted := 0, 0
	for line := range strings.Lines(lower) {
		end := start + len(line)
		if (signs == nil || holdsAny(line, signs)) && holdsAny(line, hints) {
			wanted = 1 + linesAfter
			if len(windows) == 0 || windows[len(windows)-1].end < start {
				windows = append(windows, window{start: start})
			}
		}
		if wanted > 0 {
			windows[len(windows)-1].end = end
		}
		if !strings.HasSuffix(line, "\\\n") { // A shell command goes on after a backslash.
			wanted--
		}
		start = end
	}
	return windows
}
