package dialog

import (
	"time"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/guard"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

// Confirmation asks for a lone y. Its target is fixed when it opens, whatever moves beneath it.
type Confirmation struct {
	Question, Detail, Verb string
	Yes                    func() screen.Action
}

type confirmer struct {
	env   screen.Env
	guard guard.Guard
	Confirmation
}

// Confirm opens a confirmation.
func Confirm(env screen.Env, c Confirmation) screen.Action {
	return screen.Push{Screen: &confirmer{env: env, Confirmation: c}}
}

func (d *confirmer) Traits() screen.Traits { return screen.Traits{Modal: true, Sheet: true} }

func (d *confirmer) Shown(_, _ int) time.Time { return d.env.ShowGuard(&d.guard) }

func (d *confirmer) Hidden() { d.guard.Hidden() }

func (d *confirmer) Press(key screen.Key) screen.Action {
	d.guard.CancelBurst(d.env.Wall())
	switch d.env.Action(key, keys.Prompt) {
	case keys.Allow:
		return d.env.Guarded(&d.guard, func() screen.Action { return screen.All{screen.Close{Screen: d}, d.Yes()} })
	case keys.Deny, keys.Back, keys.Quit:
		return screen.Close{Screen: d}
	default:
		return nil
	}
}

func (d *confirmer) View(width, _ int) []*text.Line {
	detail := text.Paragraph(width, text.Span{}, text.Plain.Span(d.Detail), 3)
	return append([]*text.Line{text.Heading(width, text.Attention, d.Question)}, detail...)
}

func (d *confirmer) Hints() []screen.Hint {
	return d.env.YesHints(&d.guard, d.Verb)
}
