package ui

import (
	"cmp"
	"slices"
	"time"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

const snoozeFor = 15 * time.Minute

// inboxScreen lists everything that needs a person, oldest first, and then what is snoozed.
type inboxScreen struct {
	*console
	list []inbox.Item
	// The cursor is an item. When that item is dealt with it stays on show, as gone, until the cursor moves.
	current inbox.Item
	gone    bool
	index   int
	awake   int
	pane    pane
	lines   int
}

func (s *inboxScreen) refresh() {
	if _, covered := s.top().(*promptScreen); covered {
		return
	}
	items := s.items()
	inbox.Sort(items)
	var asleep []inbox.Item
	s.list = slices.DeleteFunc(items, func(item inbox.Item) bool {
		if s.snoozed(item) {
			asleep = append(asleep, item)
		}
		return s.snoozed(item)
	})
	s.awake, s.list = len(s.list), append(s.list, asleep...)
	at := slices.IndexFunc(s.list, func(item inbox.Item) bool { return item.ID == s.current.ID })
	if s.gone = at < 0 && s.current.ID != "" && len(s.list) > 0; s.gone {
		s.index = min(s.index, len(s.list))
		if s.list = slices.Insert(s.list, s.index, s.current); s.index < s.awake {
			s.awake++
		}
		return
	}
	s.moveTo(max(at, 0))
}

func (s *inboxScreen) moveTo(index int) {
	s.index, s.current = max(0, min(index, len(s.list)-1)), inbox.Item{}
	if len(s.list) > 0 {
		s.current = s.list[s.index]
	}
}

func (s *inboxScreen) click(y int) {
	if at := s.pane.top + (y-1)/max(s.lines, 1); y > 0 && at < len(s.list) {
		s.moveTo(at)
		s.refresh()
	}
}

// row is the session under the cursor as it is now, or nil.
func (s *inboxScreen) row() *model.Row {
	if s.current.Row == nil {
		return nil
	}
	return s.fleet.rows[s.current.Row.Key()]
}

func (s *inboxScreen) press(p press) {
	action, r := s.action(p, keys.InInbox, keys.Session), s.row()
	switch lines, moves := movement(action, s.pane.height, len(s.list)); {
	case moves:
		s.moveTo(s.index + lines)
		s.refresh()
	case action == keys.Back || action == keys.Inbox:
		s.close(s)
	case action == keys.Snooze && r != nil && !s.gone && s.options.Desk != nil:
		s.snooze()
	case action == keys.Open && r != nil && s.current.Kind == inbox.Call && !s.gone:
		s.push(s.newPrompt(r, s.current.Call))
	case action == keys.Open && r != nil:
		s.openLog(r.Key())
	default:
		s.act(action, r)
	}
}

func (s *inboxScreen) snooze() {
	item, until := s.current, time.Now()
	if !s.snoozed(item) {
		until = until.Add(snoozeFor)
		s.moveTo(s.index + 1)
	}
	s.options.Desk.Snooze(item.ID, until)
	s.countInbox()
	s.refresh()
}

func (s *inboxScreen) view(width, height int) []string {
	t := &s.theme
	if len(s.list) == 0 {
		return append([]string{s.heading(width, t.bold, "Inbox"), ""}, prose(width, plainText, s.unlessBehind("Nothing needs you")+".")...)
	}
	if s.lines = 1; width < 72 {
		s.lines = 2
	}
	room := max(1, (height-1)/s.lines)
	s.pane.reveal(s.index, room)
	caveat := ""
	if behind := s.fleet.tally.behind; behind > 0 {
		caveat = " · " + humanize.Count(behind, "session") + " not up to date"
	}
	lines := []string{s.heading(width, t.bold, "Inbox: "+humanize.Count(s.inboxCount, "item")+", oldest first"+caveat)}
	for i, to := s.pane.window(len(s.list), room); i < to; i++ {
		item := s.list[i]
		state, titlePaint := piece{t.ofRow(item.Row), badge(item.Row.State)}, plainText
		if item.Kind == inbox.Silent {
			state = piece{t.warning, glyphs[model.Running] + " silent"}
		}
		if i >= s.awake || s.gone && i == s.index {
			state.paint, titlePaint = t.dim, t.dim
		}
		l := s.listLine(width, i == s.index).columnRight(t.dim, humanize.Since(item.Since, s.now()), ageWidth).column(state.paint, state.text, stateWidth)
		if s.lines == 2 {
			lines = append(lines, l.add(titlePaint, titleOf(item.Row)).String())
			l = highlighted(width, i == s.index, t.selected).gap(6)
		} else {
			l.column(titlePaint, titleOf(item.Row), min(40, (width-24)*2/5))
		}
		lines = append(lines, l.addAll(s.about(item, i)).String())
	}
	return lines
}

func (s *inboxScreen) about(item inbox.Item, i int) []piece {
	t := &s.theme
	var pieces []piece
	switch {
	case s.gone && i == s.index:
		return []piece{{t.dim, "dealt with"}}
	case i >= s.awake && s.options.Desk != nil:
		pieces = []piece{{t.dim, "snoozed " + humanize.Age(time.Until(s.options.Desk.SnoozedUntil(item.ID))) + " · "}}
	case item.Call.DeniedBefore:
		pieces = []piece{{t.danger, "denied before · "}}
	}
	if link := s.linkWords(item.Row); link != "" {
		pieces = append(pieces, piece{t.warning, link + " · "})
	}
	if item.Kind == inbox.Cap {
		item.Text = explain.Cost(&item.Row.Summary)
	}
	return append(pieces, piece{plainText, cmp.Or(item.Text, item.Row.Reason)})
}

func (s *inboxScreen) hints() []hint {
	hints := s.hintsFor(keys.Back)
	if s.row() == nil {
		return hints
	}
	if hints = append(hints, s.hint(keys.Open)); s.options.Desk != nil && !s.gone {
		hints = append(hints, s.hintAs(keys.Snooze, map[bool]string{false: "snooze", true: "wake"}[s.snoozed(s.current)]))
	}
	return append(hints, s.rowHints(s.row())...)
}
