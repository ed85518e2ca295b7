package ui

import (
	"slices"
	"strings"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// eventScreen shows one event whole: its content, or its raw JSON.
type eventScreen struct {
	*console
	event   model.Event
	title   string
	content []passage
	raw     bool
	text    document
}

func (c *console) newEventScreen(log model.Log, at int, raw bool) *eventScreen {
	e := log.Event(at)
	words := wordlog.Speaker{Number: numberer(log, at)}.Say(e)
	s := &eventScreen{console: c, event: e, title: "Event " + wordlog.Number(e, at) + " · " + string(e.Type.Direction()) + " " + words.Kind}
	if !e.At.IsZero() {
		s.title += " · " + e.At.Local().Format("2006-01-02 15:04:05")
	}
	s.content = []passage{{text: words.Text}}
	if e.Type.IsCall() {
		s.title += " · " + e.AsCall().Name()
		s.content = c.theme.inputPassages(e.Input())
	}
	if len(words.Notes) > 0 {
		s.content = append(s.content, passage{}, passage{paint: c.theme.dim, text: strings.Join(words.Notes, "  ")})
	}
	for _, i := range answers(log, at) {
		answer := log.Event(i)
		said := wordlog.Speaker{Number: numberer(log, i)}.Say(answer)
		if answer.Type.IsResult() {
			said.Text = answer.Text()
		}
		heading := strings.Join(append([]string{"Event " + wordlog.Number(answer, i), said.Kind}, said.Notes...), " · ")
		s.content = append(s.content, passage{}, passage{sign: "→", paint: c.theme.bold, text: heading}, passage{text: said.Text})
	}
	s.showRaw(raw || blank(words.Text))
	return s
}

func (s *eventScreen) showRaw(raw bool) {
	s.raw, s.text.pane.top = raw, 0
	if s.text.set(s.content); raw {
		s.text.set([]passage{{text: prettyJSON(string(s.event.Raw))}})
	}
}

func (s *eventScreen) whole() string {
	if s.raw {
		return safetext.JSON(s.text.passages[0].text)
	}
	var lines []string
	for _, p := range s.content {
		lines = append(lines, strings.TrimPrefix(p.sign+" ", " ")+p.text)
	}
	return strings.Join(lines, "\n")
}

func (s *eventScreen) press(p press) {
	switch action := s.action(p, keys.Log, keys.Session); {
	case s.text.pane.scroll(action):
	case action == keys.Back || action == keys.Open:
		s.close(s)
	case action == keys.Raw:
		s.showRaw(!s.raw)
	case action == keys.Copy:
		s.copyText("the event", s.whole())
	case action == keys.Pager:
		s.page(s.whole())
	}
}

func (s *eventScreen) view(width, height int) []string {
	body := fill(s.text.view(&s.theme, width, height-2), height-2)
	return slices.Concat([]string{s.heading(width, s.theme.bold, s.title)}, body, []string{s.heading(width, s.theme.dim, s.text.pane.place())})
}

func (s *eventScreen) hints() []hint {
	raw := s.hint(keys.Raw)
	if s.raw {
		raw.text = "content"
	}
	return slices.Concat(s.hintsFor(keys.Back), s.text.pane.hints(s.console), []hint{raw}, s.hintsFor(keys.Copy, keys.Pager))
}
