package render

import (
	"slices"
	"strings"

	"blaiseboard/ui/internal/text"
)

// Notes gives a session's notes in at most so many lines, the newest first. With no note it gives no line.
func Notes(notes []string, width, lines int) []*text.Line {
	if len(notes) == 0 {
		return nil
	}
	newestFirst := slices.Clone(notes)
	slices.Reverse(newestFirst)
	return text.Paragraph(width, text.Bold.Span("Note: "), text.Plain.Span(strings.Join(newestFirst, " · ")), lines)
}
