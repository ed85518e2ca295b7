package ui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// panelKind is what the panel under a log shows.
type panelKind int

const (
	answersPanel panelKind = iota
	environmentPanel
	noPanel
)

// bothPanelsFrom is the height from which the environment shows beside the answers, unasked.
const bothPanelsFrom = 34

func (s *logScreen) nextPanel() {
	if s.panel = (s.panel + 1) % (noPanel + 1); s.panel == environmentPanel && (s.row == nil || !s.row.Runner) {
		s.panel = noPanel
	}
}

func (s *logScreen) panelLines(width, height int) []string {
	var lines []string
	add := func(title string, answers []explain.Answer) {
		lines = append(lines, s.heading(width, s.theme.dim, title))
		for _, a := range answers {
			p := map[string]paint{"Error": s.theme.danger, "Warning": s.theme.warning}[a.Label]
			lines = append(lines, paragraph(width, s.theme.dim, fmt.Sprintf("%-9s", a.Label), p, a.Text, max(1, height/10))...)
		}
	}
	if s.panel == answersPanel {
		add("The four answers", explain.Answers(&s.row.Summary, s.numbers()))
	}
	if s.panel == environmentPanel || s.panel == answersPanel && s.row.Runner && height >= bothPanelsFrom {
		add("Environment", s.environmentAnswers())
	}
	if len(lines) > height-7 {
		return lines[:max(0, height-7)]
	}
	return lines
}

// numbers remembers the numbers that the panel shows, as finding one is a search of the log.
func (s *logScreen) numbers() func(id string) string {
	lookUp := numberer(s.log, s.log.Len())
	if s.numberedRow != s.row {
		s.numberedRow, s.numbered = s.row, map[string]string{}
	}
	return func(id string) string {
		if s.numbered[id] == "" {
			s.numbered[id] = lookUp(id)
		}
		return s.numbered[id]
	}
}

func (s *logScreen) environmentAnswers() []explain.Answer {
	env := s.row.Environment
	var plugs []string
	for _, plug := range env.Plugs {
		plugs = append(plugs, strings.TrimSuffix(plug.Name+" ("+plug.Detail+")", " ()"))
	}
	state := map[model.EnvironmentState]string{
		"": "not started: the next message starts it", model.EnvironmentPaused: "paused: the next message resumes it",
		model.EnvironmentEnded: "ended, and torn down",
	}[env.State]
	answers := []explain.Answer{{Label: "State", Text: cmp.Or(state, string(env.State))}, {Label: "Plugs", Text: cmp.Or(strings.Join(plugs, ", "), "none")}}
	if env.State == model.EnvironmentActive {
		answers = append(answers, explain.Answer{Label: "Idle", Text: s.idleWords()})
	}
	if s.canWrite() && s.row.State != model.Terminated {
		answers = append(answers, explain.Answer{Text: "[" + s.keys.Key(keys.End) + "] End session, and tear this down"})
	}
	return answers
}

func (s *logScreen) idleWords() string {
	env, r := s.row.Environment, s.row
	limit := time.Duration(env.IdleSeconds * float64(time.Second))
	verb := map[string]string{"pause": "pauses", "end": "ends"}[env.IdlePolicy]
	left := r.Since.Add(limit).Sub(s.now())
	switch {
	case verb == "":
		return "it is kept, however long it is idle"
	case r.State.Busy() || r.State == model.NeedsAction:
		return verb + " " + humanize.Age(limit) + " after the turn ends"
	case left < time.Second:
		return verb + " at the runner's next check"
	}
	return verb + " in " + left.Truncate(time.Second).String()
}
