package ui

import (
	"slices"
	"strings"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// logScreen is the drill-down: one session's events, and a panel about it.
type logScreen struct {
	logView
	key   model.SessionKey
	panel panelKind
	// searches numbers the searches, so that a slow one's result is dropped.
	searches int
	// headLines is how many lines the last view had above the events.
	headLines   int
	numberedRow *model.Row
	numbered    map[string]string
}

func (c *console) openLog(key model.SessionKey) {
	c.push(&logScreen{logView: logView{console: c, log: model.Events{}}, key: key})
}

func (s *logScreen) focus() model.SessionKey { return s.key }

func (s *logScreen) refresh() {
	if r := s.fleet.rows[s.key]; r != s.row {
		s.row = r
		s.setLog(s.source.Log(s.key))
	}
	if s.row != nil && s.options.Desk != nil {
		s.options.Desk.See(s.row)
	}
}

func (s *logScreen) click(y int) {
	if y -= s.headLines; y >= 0 && y < len(s.drawn) {
		s.jump(s.drawn[y])
	}
}

func (s *logScreen) press(p press) {
	action, at := s.action(p, keys.Log, keys.Session), s.selected()
	switch {
	case s.move(action):
	case action == keys.Back && s.query != "":
		s.query = ""
	case action == keys.Back:
		s.close(s)
	case action == keys.Bookkeeping:
		s.bookkeeping = !s.bookkeeping
	case action == keys.Panel:
		s.nextPanel()
	case action == keys.Find:
		s.askSearch()
	case action == keys.NextMatch:
		s.search(1)
	case action == keys.LastMatch:
		s.search(-1)
	case at >= 0 && (action == keys.Open || action == keys.Raw):
		s.push(s.newEventScreen(s.log, at, action == keys.Raw))
	case at >= 0 && (action == keys.Copy || action == keys.Pager):
		s.newEventScreen(s.log, at, action == keys.Copy).press(p)
	case action == keys.Answer && s.promptBelow():
		s.close(s)
	default:
		s.act(action, s.row)
	}
}

// promptBelow reports whether this log was opened from a prompt, which is still there to go back to.
func (s *logScreen) promptBelow() bool {
	_, found := s.under(s).(*promptScreen)
	return found
}

func (s *logScreen) view(width, height int) []string {
	t, r := &s.theme, s.row
	if r == nil {
		return prose(width, plainText, "This session is not on the board at this moment.")
	}
	state := newLine(width).gap(1).add(t.ofRow(r), badge(r.State))
	if age := humanize.Since(r.Since, s.now()); age != "" {
		state.add(t.dim, " for "+age)
	}
	head := []string{s.heading(width, t.dim, ""), s.identity(r, width), state.add(t.dim, " · ").addAll(s.wholeWhy(r)).String()}
	panel := s.panelLines(width, height)
	s.headLines = len(head) + 1
	room := height - s.headLines - len(panel)
	events := s.logView.view(width, room)
	if len(events) == 0 {
		events = prose(width, t.dim, s.emptyText())
	}
	return slices.Concat(head, []string{s.heading(width, t.dim, s.facts())}, fill(events, room), panel)
}

func (s *logScreen) emptyText() string {
	switch {
	case s.row.Link.State == model.Stale:
		return "Its history cannot be read: " + s.row.Link.Problem
	case s.row.Unread || s.row.Events > s.log.Len():
		return "Reading its history…"
	case s.log.Len() > 0:
		return "It has only bookkeeping events. Press " + s.keys.Key(keys.Bookkeeping) + " to show them."
	}
	return "No events yet."
}

func (s *logScreen) facts() string {
	facts := []string{humanize.Count(s.row.Events, "event"), string(s.row.Link.State), "following"}
	if s.scrolled {
		facts[2] = s.keys.Key(keys.Bottom) + " to follow"
	}
	if s.query != "" {
		facts = append(facts, "search: "+s.query)
	}
	if s.bookkeeping {
		facts = append(facts, "with bookkeeping")
	}
	return strings.Join(facts, " · ")
}

func (s *logScreen) hints() []hint {
	if s.query != "" {
		return append(s.hintsFor(keys.NextMatch, keys.LastMatch, keys.Open), s.hintAs(keys.Back, "clear search"))
	}
	hints := s.hintsFor(keys.Back)
	if s.row != nil && len(s.row.Waiting) > 0 {
		hints = append(hints, s.fleetHints()[:min(1, len(s.fleetHints()))]...)
	}
	if s.log.Len() > 0 {
		hints = append(hints, s.hintAs(keys.Open, "expand"))
	}
	return slices.Concat(hints, s.rowHints(s.row), []hint{s.hint(keys.Panel), s.hintAs(keys.Find, "search")},
		s.hintsFor(keys.Bookkeeping, keys.Raw, keys.Copy, keys.Pager))
}
