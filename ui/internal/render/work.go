package render

import (
	"strconv"

	"blaiseboard/internal/history/digest"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/ui/internal/text"
)

// LineCounts is the lines added and removed, as in +3 −1.
func LineCounts(added, removed int) []text.Span {
	return Diff{Added: added, Removed: removed}.Counts()
}

// Tally counts some calls, as in "9 calls, 1 failed".
func Tally(tally digest.Tally) []text.Span {
	spans := []text.Span{text.Dim.Span(humanize.Count(tally.Calls, "call"))}
	if tally.Failed > 0 {
		spans = append(spans, text.Dim.Span(", "), text.Danger.Span(strconv.Itoa(tally.Failed)+" failed"))
	}
	if tally.Refused > 0 {
		spans = append(spans, text.Dim.Span(", "), text.Warning.Span(strconv.Itoa(tally.Refused)+" denied"))
	}
	return spans
}
