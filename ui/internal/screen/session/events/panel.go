package events

import (
	"fmt"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/model"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/tab"
	"blaiseboard/ui/internal/text"
)

// panelKind is what the panel under a log shows.
type panelKind int

const (
	answersPanel panelKind = iota
	environmentPanel
	noPanel
)

const (
	// headLines is how many lines of the session's screen stand above the events.
	headLines = 4
	// bothPanelsFrom is the height from which the environment shows beside the answers, unasked.
	bothPanelsFrom = 34
	// minEventLines is what the panel always leaves to the events.
	minEventLines = 3
)

// nextPanel skips the environment of a session that has none.
func (s *log) nextPanel() {
	switch {
	case s.panel == noPanel:
		s.panel = answersPanel
	case s.panel == answersPanel && s.row != nil && s.row.Can(model.RunEnvironment):
		s.panel = environmentPanel
	default:
		s.panel = noPanel
	}
}

func (s *log) panelLines(width, height int) []*text.Line {
	var lines []*text.Line
	add := func(title string, answers []explain.Answer) {
		lines = append(lines, text.Heading(width, text.Dim, title))
		for _, a := range answers {
			label := text.Dim.Span(fmt.Sprintf("%-9s", a.Label))
			lines = append(lines, text.Paragraph(width, label, answerStyle(a).Span(a.Text), max(1, height/10))...)
		}
	}
	// News of the environment comes first, so that a short screen cuts something else.
	if s.panel == answersPanel && tab.EnvironmentNews(s.row) != "" && height < bothPanelsFrom {
		add("Environment", s.environmentNews())
	}
	if s.panel == answersPanel {
		lines = append(lines, render.Plan(s.row.Plan, width, max(1, height/6))...)
		add("The four answers", explain.Answers(&s.row.Summary, s.numberOf))
	}
	if s.panel == environmentPanel || s.panel == answersPanel && s.row.Can(model.RunEnvironment) && height >= bothPanelsFrom {
		add("Environment", s.environmentAnswers())
	}
	return lines[:max(0, min(len(lines), height-headLines-minEventLines))]
}

func answerStyle(a explain.Answer) text.Style {
	switch a.Label {
	case "Error", "Failed":
		return text.Danger
	case "Warning", "Lost", "Left":
		return text.Warning
	}
	return text.Plain
}

func (s *log) numberOf(id string) string {
	if s.numbers[id] == "" {
		events := s.events.Log()
		s.numbers[id] = render.Numberer(events, events.Len())(id)
	}
	return s.numbers[id]
}
