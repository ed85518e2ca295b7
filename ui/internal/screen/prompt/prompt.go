// Package prompt asks about one call. The call is fixed when it opens: nothing
// that arrives later can put another in its place.
package prompt

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/guard"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/text"
)

type prompt struct {
	env   screen.Env
	row   *model.Row
	call  model.Call
	input render.Document
	guard guard.Guard
	onTop bool
	// readToEnd is set once the end of the input has been on screen.
	readToEnd bool
	// sent is the answer on its way, or the one that the platform took. confirmed is set once it has.
	sent      model.Action
	confirmed bool
	failure   error
	// ruled is the verdict of a rule that was drafted from this call.
	ruled model.Action
	// typed keeps a reason or a result, in case its send fails.
	typed map[keys.Action]string
}

func newPrompt(env screen.Env, r *model.Row, call model.Call) *prompt {
	p := &prompt{env: env, row: r, typed: map[keys.Action]string{}}
	p.start(call)
	return p
}

func (p *prompt) start(call model.Call) {
	p.call, p.readToEnd = call, false
	p.guard.Hidden()
	if call.Input == "" {
		p.input.Set(render.PassageOf(text.Warning, "This call's input has not been seen, so it cannot be allowed."))
	} else {
		p.input.Set(render.Input(call.Input)...)
	}
}

func (p *prompt) Traits() screen.Traits { return screen.Traits{Modal: true, Session: p.row.Key()} }

func (p *prompt) Refresh() screen.Action {
	if r := p.env.Fleet().Row(p.row.Key()); r != nil {
		p.row = r
	}
	call, open := p.row.Awaited(p.call.ID)
	if open && p.call.Input == "" && call.Input != "" {
		p.start(call)
	}
	return nil
}

func (p *prompt) Shown(width, height int) time.Time {
	p.onTop = true
	_, _, room := p.frame(width, height)
	p.input.Fit(width, room)
	p.readToEnd = p.readToEnd || p.input.Pane.AtEnd()
	return p.env.ShowGuard(&p.guard)
}

func (p *prompt) Hidden() {
	p.onTop = false
	p.guard.Hidden()
}

// waiting reports whether the call is open, and has no answer from this board.
func (p *prompt) waiting() bool {
	_, open := p.row.Awaited(p.call.ID)
	return open && p.sent == "" && (p.failure != nil || !slices.Contains(p.row.Sent, p.call.ID))
}

// offers reports whether an answer can be given now, the guard aside.
func (p *prompt) offers(action keys.Action) bool {
	takes := func(answer model.Action) bool {
		return p.waiting() && p.env.Limits().NoVerdicts == nil && policy.CheckAnswer(answer, p.call) == nil
	}
	switch action {
	case keys.Allow:
		return takes(model.ActionAllow) && p.readToEnd
	case keys.DraftRule:
		return p.offers(keys.Allow) && !p.env.Limits().NoDesk
	case keys.Deny, keys.DenyReason:
		return takes(model.ActionDeny)
	case keys.Result, keys.Fail:
		return takes(model.ActionResult)
	default:
		return false
	}
}

func (p *prompt) Press(key screen.Key) screen.Action {
	action, now := p.env.Action(key, keys.Prompt), p.env.Wall()
	if p.guard.CancelBurst(now) || p.input.Pane.Scroll(action) {
		return nil
	}
	switch {
	case action == keys.Help, action == keys.Quit:
		return screen.Go{To: action}
	case action == keys.Back:
		return screen.Close{Screen: p}
	case p.env.Action(key, keys.Session) == keys.Answer:
		return p.next()
	case action == keys.ShowLog:
		return screen.Go{To: action, Row: p.row, Call: p.call}
	case !p.offers(action), !p.guard.Open(now):
		p.guard.Restart(now)
		return nil
	case action == keys.Allow:
		return p.env.Guarded(&p.guard, func() screen.Action { return p.answer(model.Command{Action: model.ActionAllow}) })
	case action == keys.Deny:
		return p.env.Guarded(&p.guard, func() screen.Action { return p.answer(model.Command{Action: model.ActionDeny}) })
	case action == keys.DraftRule:
		return screen.Go{To: action, Row: p.row, Call: p.call, Done: func(verdict model.Action) { p.ruled = verdict }}
	}
	return p.askText(action)
}

// askText asks for a deny's reason, a result or an error.
func (p *prompt) askText(action keys.Action) screen.Action {
	cmd := model.Command{Action: model.ActionResult, IsError: action == keys.Fail}
	q := dialog.Question{Title: "Result of " + p.call.Name(), Help: "The agent takes this as the tool's answer.", Verb: "send", Text: p.typed[action]}
	if action == keys.Fail {
		q.Title = "Error from " + p.call.Name()
	}
	if action == keys.DenyReason {
		cmd.Action = model.ActionDeny
		q.Title, q.Help, q.Verb = "Deny "+p.call.Name(), "Tell the agent why, or what to do instead.", "deny"
	}
	q.Submit = func(d *dialog.Asker, typed string) screen.Action {
		if typed == "" && cmd.Action == model.ActionResult {
			return d.Finish(errors.New("type something first"))
		}
		cmd.Text, p.typed[action] = typed, typed
		return screen.All{d.Finish(nil), p.answer(cmd)}
	}
	return dialog.Ask(q)
}

func (p *prompt) answer(cmd model.Command) screen.Action {
	if !p.waiting() {
		return nil
	}
	cmd.Session, cmd.Call = p.row.Key(), p.call.ID
	p.sent, p.failure = cmd.Action, nil
	return screen.Send{Command: cmd, Then: func(_ model.Receipt, err error) screen.Action {
		if err == nil {
			p.confirmed = true
			return nil
		}
		p.sent, p.failure = "", err
		p.guard.Restart(p.env.Wall())
		if p.onTop {
			return nil
		}
		return screen.Fail{Err: fmt.Errorf("%s in %s did not count: %w", cmd.Action, render.QuotedTitle(p.row), err)}
	}}
}
