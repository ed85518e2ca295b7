package bulk

import (
	"fmt"
	"slices"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

func (s *bulk) title() string {
	if s.sent == 0 {
		return fmt.Sprintf("Really %s %s?", s.verb, humanize.Count(len(s.targets), s.noun))
	}
	title := fmt.Sprintf("Bulk %s: %d of %d done, %d failed", s.verb, s.finished-s.failed, len(s.targets), s.failed)
	if s.stopped {
		title += fmt.Sprintf(", %d not sent", s.remaining())
	}
	return title
}

func (t *target) line(width int) *text.Line {
	sign, outcome := "  ", text.Dim.Span(t.about)
	switch {
	case t.err != nil:
		sign, outcome = "✗ ", text.Danger.Span(t.err.Error())
	case t.done:
		sign, outcome = "✓ ", text.Good.Span("done")
	}
	return text.NewLine(width).Gap(1).Add(outcome.Style, sign).Column(text.Plain, t.title, width*2/5).AddSpans(outcome)
}

func (s *bulk) leftOut(width int) []*text.Line {
	if s.skipped == 0 {
		return nil
	}
	words := fmt.Sprintf("Left out, with nothing to %s: %s.", s.verb, humanize.Count(s.skipped, "marked row"))
	return text.Prose(width, text.Dim, words)
}

// View lays out only the lines on show, as a whole fleet may be marked.
func (s *bulk) View(width, height int) []*text.Line {
	leftOut := s.leftOut(width)
	from, to := s.pane.Window(len(s.targets)+len(leftOut), height-2)
	var lines []*text.Line
	for at := from; at < to; at++ {
		if at < len(s.targets) {
			lines = append(lines, s.targets[at].line(width))
		} else {
			lines = append(lines, leftOut[at-len(s.targets)])
		}
	}
	body := text.Fill(lines, height-2)
	return slices.Concat([]*text.Line{text.Heading(width, text.Attention, s.title())}, body, []*text.Line{text.Heading(width, text.Dim, s.pane.Place())})
}

func (s *bulk) Hints() []screen.Hint {
	hints := s.env.Hints(keys.Back)
	switch {
	case s.sent == 0:
		hints = s.env.YesHints(&s.guard, s.verb+" them all")
	case s.remaining() > 0:
		hints = []screen.Hint{s.env.HintAs(keys.Back, "stop")}
	}
	return append(hints, s.env.ScrollHints(&s.pane)...)
}
