package ui

import (
	"errors"
	"fmt"
	"slices"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// bulkAtOnce is how many of a bulk action's commands are on their way together.
const bulkAtOnce = 4

// bulkScreen names each target of a bulk action, and then gives each one's result.
// There is no bulk allow: a call is only allowed by someone who has read it.
type bulkScreen struct {
	*console
	verb, noun string
	targets    []bulkTarget
	skipped    int
	started    func()
	// next counts the commands sent, and finished those that have come back.
	next, finished, failed int
	pane                   pane
}

type bulkTarget struct {
	cmd          model.Command
	title, about string
	done         bool
	err          error
}

func (b *boardScreen) bulk(action keys.Action) {
	if !b.writable() {
		return
	}
	s := &bulkScreen{console: b.console, verb: b.keys.Of(action).Hint, noun: "session", started: func() { b.marked = nil }}
	var rows []*model.Row
	for key := range b.marked {
		if r := b.fleet.rows[key]; r != nil {
			rows = append(rows, r)
		}
	}
	slices.SortFunc(rows, b.fleet.order.compare)
	for _, r := range rows {
		before := len(s.targets)
		if s.addTargets(action, r); len(s.targets) == before {
			s.skipped++
		}
	}
	switch {
	case len(rows) == 0:
		b.complain(fmt.Errorf("mark some rows first, with %s", b.keys.Key(keys.Mark)))
	case len(s.targets) == 0:
		b.complain(errors.New("no marked row has anything to " + s.verb))
	default:
		b.push(s)
	}
}

func (s *bulkScreen) addTargets(action keys.Action, r *model.Row) {
	add := func(action model.Action, call, about string) {
		s.targets = append(s.targets, bulkTarget{cmd: model.Command{Action: action, Session: r.Key(), Call: call}, title: titleOf(r), about: about})
	}
	about := r.State.Words()
	if len(r.Waiting) > 0 {
		about = "voids " + humanize.Count(len(r.Waiting), "waiting call")
	} else if mayVoidUnseen(r) {
		about = "may void a waiting call"
	}
	switch {
	case r.State == model.Terminated:
	case action == keys.End:
		add(model.ActionEnd, "", about)
	case action == keys.Pause && canPause(r):
		add(model.ActionPause, "", about)
	case action == keys.DenyMarked:
		s.noun = "call"
		for _, c := range r.Waiting {
			if c.Need() == model.NeedsVerdict {
				add(model.ActionDeny, c.ID, c.String())
			}
		}
	}
}

func (s *bulkScreen) modal() {}

func (s *bulkScreen) press(p press) {
	switch action := s.action(p, keys.Prompt); {
	case s.pane.scroll(action):
	case action == keys.Allow && s.next == 0:
		s.started()
		for range bulkAtOnce {
			s.sendNext()
		}
	case action == keys.Back, action == keys.Quit, action == keys.Deny && s.next == 0:
		s.close(s)
	}
}

func (s *bulkScreen) sendNext() {
	if s.next == len(s.targets) {
		return
	}
	target := &s.targets[s.next]
	s.next++
	s.do(target.cmd, func(_ model.Receipt, err error) {
		if target.done, target.err, s.finished = true, err, s.finished+1; err != nil {
			s.failed++
		}
		if s.sendNext(); s.finished == len(s.targets) && s.failed > 0 && s.top() != s {
			s.complain(errors.New(s.title()))
		}
	})
}

func (s *bulkScreen) title() string {
	if s.next == 0 {
		return fmt.Sprintf("Really %s %s?", s.verb, humanize.Count(len(s.targets), s.noun))
	}
	return fmt.Sprintf("Bulk %s: %d of %d done, %d failed", s.verb, s.finished-s.failed, len(s.targets), s.failed)
}

func (s *bulkScreen) view(width, height int) []string {
	t := &s.theme
	var lines []string
	for _, target := range s.targets {
		status, text := piece{t.dim, "  "}, piece{t.dim, target.about}
		switch {
		case target.err != nil:
			status, text = piece{t.danger, "✗ "}, piece{t.danger, target.err.Error()}
		case target.done:
			status, text = piece{t.good, "✓ "}, piece{t.good, "done"}
		}
		lines = append(lines, newLine(width).gap(1).add(status.paint, status.text).column(plainText, target.title, width*2/5).add(text.paint, text.text).String())
	}
	if s.skipped > 0 {
		lines = append(lines, prose(width, t.dim, fmt.Sprintf("Left out, with nothing to %s: %s.", s.verb, humanize.Count(s.skipped, "marked row")))...)
	}
	body := fill(s.pane.show(lines, height-2), height-2)
	return slices.Concat([]string{s.heading(width, t.attention, s.title())}, body, []string{s.heading(width, t.dim, s.pane.place())})
}

func (s *bulkScreen) hints() []hint {
	if s.next > 0 {
		return append(s.hintsFor(keys.Back), s.pane.hints(s.console)...)
	}
	return append([]hint{s.hintAs(keys.Allow, s.verb+" them all"), s.hintAs(keys.Back, "cancel")}, s.pane.hints(s.console)...)
}
