package render

import (
	"strings"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
	"blaiseboard/ui/internal/text"
)

// Event is one event in full. A call comes with its verdict and its result.
type Event struct {
	Title   string
	Content []Passage
	// Wordless is set where only the raw JSON says anything.
	Wordless bool
	raw      []byte
}

// NewEvent lays out the event at a position of a log.
func NewEvent(log model.Log, at int) Event {
	e := log.Event(at)
	words := wordlog.Speaker{Number: Numberer(log, at)}.Say(e)
	shown := Event{
		Title:    "Event " + wordlog.Number(e, at) + " · " + string(e.Type.Direction()) + " " + words.Kind,
		Content:  []Passage{PassageOf(text.Plain, words.Text)},
		Wordless: strings.TrimSpace(words.Text) == "",
		raw:      e.Raw,
	}
	if !e.At.IsZero() {
		shown.Title += " · " + e.At.Local().Format("2006-01-02 15:04:05")
	}
	if e.Type.IsCall() {
		shown.Title += " · " + e.AsCall().Name()
		shown.Content = Input(e.Input())
	}
	if len(words.Notes) > 0 {
		shown.Content = append(shown.Content, Passage{}, PassageOf(text.Dim, strings.Join(words.Notes, "  ")))
	}
	for _, i := range Answers(log, at) {
		shown.Content = append(shown.Content, answerPassages(log, i)...)
	}
	return shown
}

func answerPassages(log model.Log, at int) []Passage {
	answer := log.Event(at)
	said := wordlog.Speaker{Number: Numberer(log, at)}.Say(answer)
	if answer.Type.IsResult() {
		said.Text = answer.Text()
	}
	facts := append([]string{"Event " + wordlog.Number(answer, at), said.Kind}, said.Notes...)
	heading := PassageOf(text.Bold, strings.Join(facts, " · "))
	heading.Sign = text.Dim.Span("→")
	return []Passage{{}, heading, PassageOf(text.Plain, said.Text)}
}

// JSON is the raw event, indented.
func (e Event) JSON() string { return PrettyJSON(string(e.raw)) }

// Text is the event for the clipboard or the pager.
func (e Event) Text(raw bool) string {
	if raw || e.Wordless {
		return safetext.JSON(e.JSON())
	}
	return PlainText(e.Content)
}
