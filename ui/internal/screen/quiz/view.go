package quiz

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

func (s *quiz) View(width, height int) []*text.Line {
	panel := s.questionLines(width)
	if s.answered {
		panel = s.verdictLines(width)
	}
	if notes := s.noteLines(width); len(notes) > 0 {
		const leastOfLog = 4
		room := min(len(notes), max(1, height-1-len(panel)-leastOfLog))
		s.longNotes = room < len(notes)
		panel = append(panel, s.notes.Show(notes, room)...)
	}
	room := max(1, height-1-len(panel))
	events := text.Fill(s.events.View(width, room), room)
	var facts []string
	// The title would give the answer away.
	if s.answered && s.onLastQuestion() && s.exercise.Title != "" {
		facts = append(facts, s.exercise.Title)
	}
	if s.events.MoreAbove() {
		facts = append(facts, "↑ more above")
	}
	if s.playing() {
		panel = nil // Its room is kept, so that the log does not jump when it comes.
	}
	return slices.Concat([]*text.Line{text.Heading(width, text.Dim, strings.Join(facts, " · "))}, events, panel)
}

// questionLines sets the options in as many columns as fit.
func (s *quiz) questionLines(width int) []*text.Line {
	q, title := s.question(), ""
	if n := len(s.exercise.Questions); n > 1 {
		title = fmt.Sprintf("Question %d of %d", s.asked+1, n)
	}
	lines := append([]*text.Line{text.Heading(width, text.Dim, title)}, text.Prose(width, text.Bold, q.Prompt)...)
	widest := 0
	for _, option := range q.Options {
		widest = max(widest, safetext.Width(safetext.Cut(option, width))+8)
	}
	columns := max(1, min(3, (width-1)/widest))
	rows := (len(q.Options) + columns - 1) / columns
	for row := range rows {
		line := text.NewLine(width).Gap(1)
		for i := row; i < len(q.Options); i += rows {
			option := s.option(i)
			line.Add(text.Key, strconv.Itoa(i+1)).Gap(1).Column(option.Style, option.Text, widest-3)
		}
		lines = append(lines, line)
	}
	return lines
}

func (s *quiz) option(i int) text.Span {
	q := s.question()
	box, tick, style := "(%s) %s", " ", text.Plain
	if q.Many {
		box = "[%s] %s"
	}
	if slices.Contains(s.chosen, i) {
		tick, style = "x", text.Attention
	}
	return style.Span(fmt.Sprintf(box, tick, q.Options[i]))
}

func (s *quiz) verdictLines(width int) []*text.Line {
	q := s.question()
	lines := []*text.Line{text.Heading(width, text.Dim, "")}
	add := func(label text.Span, style text.Style, options []int) {
		words := "none"
		if len(options) > 0 {
			words = strings.Join(q.Words(options), "; ")
		}
		lines = append(lines, text.Paragraph(width, label, style.Span(words), 2)...)
	}
	if s.correct {
		add(text.Good.Span("✓ Right: "), text.Good, q.Right)
	} else {
		add(text.Danger.Span("✗ You said: "), text.Plain, s.chosen)
		add(text.Bold.Span("  It is:    "), text.Bold, q.Right)
	}
	why := q.Why
	if len(q.Proof) > 0 {
		why = strings.TrimSuffix(why, ".") + ". The lines marked » prove it."
	}
	return append(lines, text.Paragraph(width, text.Span{}, text.Plain.Span(why), 5)...)
}

// noteLines gives the trainer's notes, once the last question has its answer.
func (s *quiz) noteLines(width int) []*text.Line {
	var lines []*text.Line
	if s.answered && s.onLastQuestion() {
		for _, note := range s.exercise.Notes {
			lines = append(lines, text.Paragraph(width, text.Attention.Span("Note: "), text.Plain.Span(note), 0)...)
		}
	}
	return lines
}

func (s *quiz) Hints() []screen.Hint {
	scroll, q := screen.Hint{Key: "↑/↓", Text: "scroll"}, s.question()
	switch {
	case s.playing():
		return []screen.Hint{{Key: "any key", Text: "skip ahead"}}
	case s.answered:
		return []screen.Hint{s.env.HintAs(keys.Open, "next"), scroll}
	}
	hints := []screen.Hint{{Key: "1-" + strconv.Itoa(len(q.Options)), Text: "choose"}}
	switch {
	case len(s.chosen) > 0:
		hints = append(hints, s.env.HintAs(keys.Open, "commit"))
	case q.Many:
		hints = append(hints, s.env.HintAs(keys.Open, "none"))
	}
	return append(hints, scroll)
}
