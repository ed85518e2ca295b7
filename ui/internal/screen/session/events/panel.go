package events

import (
	"cmp"
	"fmt"
	"time"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/internal/operator/policy"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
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
	case s.panel == answersPanel && s.row != nil && s.row.Runner:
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
	// A paused environment comes first, so that a short screen cuts something else.
	paused := s.panel == answersPanel && s.row.Environment.State == model.EnvironmentPaused && height < bothPanelsFrom
	if paused {
		add("Environment", s.environmentAnswers()[:2])
	}
	if s.panel == answersPanel {
		lines = append(lines, render.Plan(s.row.Plan, width, max(1, height/6))...)
		add("The four answers", explain.Answers(&s.row.Summary, s.numberOf))
	}
	if s.panel == environmentPanel || s.panel == answersPanel && s.row.Runner && height >= bothPanelsFrom {
		add("Environment", s.environmentAnswers())
	}
	return lines[:max(0, min(len(lines), height-headLines-minEventLines))]
}

func answerStyle(a explain.Answer) text.Style {
	switch a.Label {
	case "Error":
		return text.Danger
	case "Warning":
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

func (s *log) environmentAnswers() []explain.Answer {
	environment := s.row.Environment
	answers := []explain.Answer{
		{Label: "State", Text: environmentWords(environment.State)},
		{Label: "Plugs", Text: cmp.Or(tab.Plugs(environment), "none")},
	}
	if environment.State == model.EnvironmentActive {
		answers = append(answers, explain.Answer{Label: "Idle", Text: idleWords(s.row, s.env.Now())})
	}
	if s.env.CanCommand() && !policy.HasEnded(s.row) {
		answers = append(answers, explain.Answer{Text: "[" + s.env.Keys().Key(keys.End) + "] End session, and tear this down"})
	}
	return answers
}

func environmentWords(state model.EnvironmentState) string {
	switch state {
	case "":
		return "not started: the next message starts it"
	case model.EnvironmentPaused:
		return "paused: the next message resumes it"
	case model.EnvironmentEnded:
		return "ended, and torn down"
	default:
		return string(state)
	}
}

// idleWords says what the runner does to an idle environment, and when.
func idleWords(r *model.Row, now time.Time) string {
	whenIdle := r.Environment.IdlePolicy
	if whenIdle != "pause" && whenIdle != "end" {
		return "it is kept, however long it is idle"
	}
	verb := whenIdle + "s"
	limit := time.Duration(r.Environment.IdleSeconds * float64(time.Second))
	left := r.Since.Add(limit).Sub(now)
	switch {
	case r.State.Busy() || r.State == model.NeedsAction:
		return verb + " " + humanize.Age(limit) + " after the turn ends"
	case left < time.Second:
		return verb + " at the runner's next check"
	}
	return verb + " in " + left.Truncate(time.Second).String()
}
