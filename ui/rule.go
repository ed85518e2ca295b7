package ui

import (
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// ruleScreen shows a rule drafted from a call. An allow rule allows that call,
// so it has the guard of a prompt.
type ruleScreen struct {
	*console
	drafts    map[keys.Action]rules.Rule
	text      document
	guard     guard
	readToEnd bool
	saved     func(model.Verdict)
}

func (c *console) draftRule(r *model.Row, call model.Call, saved func(model.Verdict)) {
	s := &ruleScreen{console: c, saved: saved, drafts: map[keys.Action]rules.Rule{}, guard: guard{console: c}}
	deny, err := rules.Draft(r, call, model.Deny, time.Now())
	if err != nil {
		c.complain(err)
		return
	}
	s.drafts[keys.Deny] = deny
	if allow, err := rules.Draft(r, call, model.Allow, time.Now()); err == nil {
		s.drafts[keys.Allow] = allow
	}
	s.text.set([]passage{{text: strings.Join(deny.Conditions(), "\n")}})
	s.guard.redrawWhenOpen()
	c.push(s)
}

func (s *ruleScreen) modal() {}

func (s *ruleScreen) press(p press) {
	action := s.action(p, keys.Prompt)
	switch rule, offered := s.drafts[action]; {
	case s.guard.interrupt(), s.text.pane.scroll(action):
	case action == keys.Back:
		s.close(s)
	case !offered || !s.readToEnd:
		s.guard.restart()
	default:
		s.guard.pass(func() {
			s.close(s)
			if err := s.options.Desk.AddRule(rule); err != nil {
				s.complain(err)
				return
			}
			s.say("Saved the rule: " + rule.Name)
			s.saved(rule.Verdict)
		})
	}
}

func (s *ruleScreen) view(width, height int) []string {
	head := append([]string{s.heading(width, s.theme.attention, "Make this a rule?")},
		prose(width, s.theme.dim, "It answers this call, and each later one that meets all of these conditions, without asking you.")...)
	body := s.text.view(&s.theme, width, height-len(head))
	s.guard.shown()
	s.readToEnd = s.readToEnd || s.text.pane.atEnd()
	return append(head, body...)
}

func (s *ruleScreen) hints() []hint {
	var hints []hint
	for _, action := range []keys.Action{keys.Allow, keys.Deny} {
		if _, offered := s.drafts[action]; offered && s.readToEnd && s.guard.open() {
			hints = append(hints, s.hintAs(action, "save as "+string(action)))
		}
	}
	return slices.Concat(hints, []hint{s.hintAs(keys.Back, "cancel")}, s.text.pane.hints(s.console))
}
