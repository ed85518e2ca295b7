// Package rule shows a rule drafted from a call. An allow rule allows that call,
// so it has the guard of a prompt.
package rule

import (
	"slices"
	"strings"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
	"blaiseboard/ui/internal/guard"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

type draft struct {
	env screen.Env
	// rules holds what each key would save.
	rules     map[keys.Action]rules.Rule
	document  render.Document
	guard     guard.Guard
	readToEnd bool
	saved     func(model.Action)
}

// Open drafts a rule from a call.
func Open(env screen.Env, to screen.Go) screen.Action {
	deny, err := rules.Draft(to.Row, to.Call, model.Deny, env.Wall())
	if err != nil {
		return screen.Fail{Err: err}
	}
	s := &draft{env: env, saved: to.Done, rules: map[keys.Action]rules.Rule{keys.Deny: deny}}
	allow, err := rules.Draft(to.Row, to.Call, model.Allow, env.Wall())
	if err == nil {
		s.rules[keys.Allow] = allow
	}
	s.document.Set(render.PassageOf(text.Plain, strings.Join(deny.Conditions(), "\n")))
	return screen.Push{Screen: s}
}

func (s *draft) Traits() screen.Traits { return screen.Traits{Modal: true} }

func (s *draft) Shown(width, height int) time.Time {
	s.document.Fit(width, height-len(head(width)))
	s.readToEnd = s.readToEnd || s.document.Pane.AtEnd()
	return s.env.ShowGuard(&s.guard)
}

func (s *draft) Hidden() { s.guard.Hidden() }

func (s *draft) Press(key screen.Key) screen.Action {
	action := s.env.Action(key, keys.Prompt)
	if s.guard.CancelBurst(s.env.Wall()) || s.document.Pane.Scroll(action) {
		return nil
	}
	rule, offered := s.rules[action]
	switch {
	case action == keys.Back:
		return screen.Close{Screen: s}
	case !offered || !s.readToEnd:
		s.guard.Restart(s.env.Wall())
		return nil
	}
	return s.env.Guarded(&s.guard, func() screen.Action { return s.save(rule) })
}

func (s *draft) save(rule rules.Rule) screen.Action {
	tell := func(err error) screen.Action {
		if err != nil {
			return screen.Fail{Err: err}
		}
		s.saved(model.Action(rule.Verdict))
		return screen.Say("Saved the rule: " + rule.Name)
	}
	return screen.All{screen.Close{Screen: s}, screen.AddRule{Rule: rule, Then: tell}}
}

func head(width int) []*text.Line {
	const meaning = "It answers this call, and each later one that meets all of these conditions, without asking you."
	return append([]*text.Line{text.Heading(width, text.Attention, "Make this a rule?")}, text.Prose(width, text.Dim, meaning)...)
}

func (s *draft) View(width, height int) []*text.Line {
	lines := head(width)
	return append(lines, s.document.View(width, height-len(lines))...)
}

func (s *draft) Hints() []screen.Hint {
	var hints []screen.Hint
	for _, action := range []keys.Action{keys.Allow, keys.Deny} {
		_, offered := s.rules[action]
		if offered && s.readToEnd && s.guard.Open(s.env.Wall()) {
			hints = append(hints, s.env.HintAs(action, "save as "+string(action)))
		}
	}
	return slices.Concat(hints, []screen.Hint{s.env.HintAs(keys.Back, "cancel")}, s.env.ScrollHints(&s.document.Pane))
}
