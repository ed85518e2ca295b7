// Package log shows one session's events, and a panel about it.
package log

import (
	"slices"
	"strings"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

// headLines is how many lines stand above the events.
const headLines = 4

type log struct {
	env     screen.Env
	session model.SessionKey
	// row is nil while the session is not on the board.
	row    *model.Row
	events *render.LogView
	// overPrompt is set where the log was opened from a prompt, which is still there to go back to.
	overPrompt bool
	panel      panelKind
	// searches numbers the searches, so that a slow one's result is dropped.
	searches int
	// numbers remembers the event numbers that the panel shows, as finding one is a search of the log.
	numbers map[string]string
}

// Open shows the log of a row. A call says that the sender is that call's prompt.
func Open(env screen.Env, to screen.Go) screen.Action {
	if to.Row == nil {
		return nil
	}
	session, events := to.Row.Key(), render.NewLogView()
	events.GivenBy = func(call string) string { return env.GivenBy(session, call) }
	return screen.Push{Screen: &log{env: env, session: session, events: events, overPrompt: to.Call.ID != ""}}
}

func (s *log) Traits() screen.Traits { return screen.Traits{Session: s.session} }

func (s *log) Refresh() screen.Action {
	if r := s.env.Fleet().Row(s.session); r != s.row {
		s.row, s.events.Row, s.numbers = r, r, map[string]string{}
		s.events.SetLog(s.env.Log(s.session))
	}
	if s.row == nil {
		return nil
	}
	return screen.See{Row: s.row}
}

func (s *log) Click(_, y int) screen.Action {
	s.events.Click(y - headLines)
	return nil
}

func (s *log) Press(key screen.Key) screen.Action {
	action := s.env.Action(key, keys.Log, keys.Session)
	if s.events.Move(action) {
		return nil
	}
	switch {
	case action == keys.Back && s.events.Query != "":
		s.events.Query = ""
	case action == keys.Back, action == keys.Answer && s.overPrompt:
		return screen.Close{Screen: s}
	case action == keys.Bookkeeping:
		s.events.ShowBookkeeping = !s.events.ShowBookkeeping
	case action == keys.Panel:
		s.nextPanel()
	case action == keys.Find:
		return s.askSearch()
	case action == keys.NextMatch:
		return s.search(forward)
	case action == keys.LastMatch:
		return s.search(backward)
	case s.events.Selected() >= 0:
		return s.pressOnEvent(action)
	case action != keys.Raw:
		return screen.Go{To: action, Row: s.row}
	}
	return nil
}

func (s *log) pressOnEvent(action keys.Action) screen.Action {
	events, at := s.events.Log(), s.events.Selected()
	switch action {
	case keys.Open:
		return screen.Go{To: screen.ToEvent, Log: events, Position: at}
	case keys.Raw:
		return screen.Go{To: keys.Raw, Log: events, Position: at}
	case keys.Copy:
		return screen.Copy{What: "the event", Text: render.NewEvent(events, at).Text(true)}
	case keys.Pager:
		return screen.Page{Text: render.NewEvent(events, at).Text(false)}
	default:
		return screen.Go{To: action, Row: s.row}
	}
}

func (s *log) View(width, height int) []*text.Line {
	r, now := s.row, s.env.Now()
	if r == nil {
		return text.Prose(width, text.Plain, "This session is not on the board at this moment.")
	}
	state := text.NewLine(width).Gap(1).Add(render.RowStyle(r), render.Badge(r.State))
	if age := humanize.Since(r.Since, now); age != "" {
		state.Add(text.Dim, " for "+age)
	}
	state.Add(text.Dim, " · ").AddSpans(render.WhyInFull(r, now, s.env.Silence())...)
	head := [headLines]*text.Line{
		text.Heading(width, text.Dim, ""), render.Identity(r, width, s.env.SeveralSources()), state, text.Heading(width, text.Dim, s.facts()),
	}
	panel := s.panelLines(width, height)
	room := height - headLines - len(panel)
	events := s.events.View(width, room)
	if len(events) == 0 {
		events = text.Prose(width, text.Dim, s.emptyText())
	}
	return slices.Concat(head[:], text.Fill(events, room), panel)
}

func (s *log) emptyText() string {
	held := s.events.Log().Len()
	switch {
	case s.row.Link.State == model.Stale:
		return "Its history cannot be read: " + s.row.Link.Problem
	case s.row.Unread || s.row.Events > held:
		return "Reading its history…"
	case held > 0:
		return "It has only bookkeeping events. Press " + s.env.Keys().Key(keys.Bookkeeping) + " to show them."
	}
	return "No events yet."
}

func (s *log) facts() string {
	place := "following"
	if !s.events.Following() {
		place = s.env.Keys().Key(keys.Bottom) + " to follow"
	}
	facts := []string{humanize.Count(s.row.Events, "event"), string(s.row.Link.State), place}
	if s.events.Query != "" {
		facts = append(facts, "search: "+s.events.Query)
	}
	if s.events.ShowBookkeeping {
		facts = append(facts, "with bookkeeping")
	}
	return strings.Join(facts, " · ")
}

func (s *log) Hints() []screen.Hint {
	env := s.env
	if s.events.Query != "" {
		return append(env.Hints(keys.NextMatch, keys.LastMatch, keys.Open), env.HintAs(keys.Back, "clear search"))
	}
	hints := env.Hints(keys.Back)
	if s.row != nil && len(s.row.Waiting) > 0 {
		hints = append(hints, env.AnswerHints()...)
	}
	if s.events.Log().Len() > 0 {
		hints = append(hints, env.HintAs(keys.Open, "expand"))
	}
	return slices.Concat(hints, env.RowHints(s.row), []screen.Hint{env.Hint(keys.Panel), env.HintAs(keys.Find, "search")},
		env.Hints(keys.Bookkeeping, keys.Raw, keys.Copy, keys.Pager))
}
