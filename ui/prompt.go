package ui

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
)

// promptScreen asks about one call. The call is fixed when it opens: nothing
// that arrives later can put another in its place.
type promptScreen struct {
	*console
	row   *model.Row
	call  model.Call
	input document
	guard guard
	// readToEnd is set once the end of the input has been on screen.
	readToEnd bool
	// sent is the answer on its way, or the one that the platform took. receipt is set once it has.
	sent    model.Action
	receipt *model.Receipt
	failure error
	// ruled is the verdict of a rule that was drafted from this call.
	ruled model.Verdict
	// typed keeps a reason or a result, in case its send fails.
	typed map[keys.Action]string
}

func (c *console) newPrompt(r *model.Row, call model.Call) *promptScreen {
	p := &promptScreen{console: c, row: r}
	p.show(call)
	return p
}

func (p *promptScreen) show(call model.Call) {
	p.call, p.readToEnd, p.guard = call, false, guard{console: p.console}
	if p.input.set(p.theme.inputPassages(call.Input)); call.Input == "" {
		p.input.set([]passage{{paint: p.theme.warning, text: "This call's input has not been seen, so it cannot be allowed."}})
	}
}

// callQueue lists the fleet's waiting calls, oldest first. Those that the operator
// has put aside, or can do nothing about, come last.
func (c *console) callQueue() []inbox.Item {
	calls := slices.DeleteFunc(c.items(), func(item inbox.Item) bool { return item.Kind != inbox.Call })
	slices.SortStableFunc(calls, c.compareCalls)
	return calls
}

func (c *console) compareCalls(a, b inbox.Item) int {
	aside := func(item inbox.Item) int {
		if item.Call.Need() == model.NeedsWorker || c.snoozed(item) {
			return 1
		}
		return 0
	}
	if by := aside(a) - aside(b); by != 0 {
		return by
	}
	return inbox.Compare(a, b)
}

// openNextCall opens the oldest waiting call, or from a prompt the one after it.
func (c *console) openNextCall(from *promptScreen) {
	calls, next := c.callQueue(), 0
	if from != nil {
		is := func(item inbox.Item) bool { return item.Row.Key() == from.row.Key() && item.Call.ID == from.call.ID }
		if next = slices.IndexFunc(calls, is); next < 0 {
			here := inbox.Item{Row: from.row, Call: from.call, Since: from.call.Since}
			next = slices.IndexFunc(calls, func(item inbox.Item) bool { return c.compareCalls(item, here) >= 0 })
		}
		if calls = slices.DeleteFunc(calls, is); len(calls) == 0 && from.waiting() {
			c.say("No other call is waiting")
			return
		}
		c.close(from)
	}
	if len(calls) == 0 {
		c.say(c.unlessBehind("No call is waiting for you"))
		return
	}
	item := calls[max(next, 0)%len(calls)]
	c.push(c.newPrompt(item.Row, item.Call))
}

func (p *promptScreen) modal() {}

func (p *promptScreen) focus() model.SessionKey { return p.row.Key() }

func (p *promptScreen) refresh() {
	if r := p.fleet.rows[p.row.Key()]; r != nil {
		p.row = r
	}
	if call, open := p.row.Awaited(p.call.ID); open && p.call.Input == "" && call.Input != "" {
		p.show(call)
	}
	if p.top() != p {
		p.guard.opensAt, p.guard.pending = time.Time{}, 0 // The wait begins again when it is back on top.
	} else if p.guard.opensAt.IsZero() {
		p.guard.redrawWhenOpen()
	}
}

// waiting reports whether the call is open, and has no answer from this board.
func (p *promptScreen) waiting() bool {
	_, open := p.row.Awaited(p.call.ID)
	return open && p.sent == "" && (p.failure != nil || !slices.Contains(p.row.Sent, p.call.ID))
}

// offers reports whether an answer can be given now, the guard aside.
func (p *promptScreen) offers(action keys.Action) bool {
	need := p.call.Need()
	switch {
	case !p.waiting() || p.whyReadOnly() != nil:
		return false
	case action == keys.Allow:
		return p.call.Allowable() && p.readToEnd
	case action == keys.Deny, action == keys.DenyReason:
		return need == model.NeedsVerdict
	case action == keys.DraftRule:
		return p.call.Allowable() && p.readToEnd && p.options.Desk != nil
	}
	return need == model.NeedsResult && (action == keys.Result || action == keys.Fail)
}

func (p *promptScreen) press(key press) {
	if p.guard.interrupt() {
		return
	}
	action := p.action(key, keys.Prompt)
	switch {
	case p.input.pane.scroll(action), p.pressAnywhere(key):
	case action == keys.Back:
		p.close(p)
	case p.action(key, keys.Session) == keys.Answer:
		p.openNextCall(p)
	case action == keys.ShowLog:
		p.openLog(p.row.Key())
	case !p.offers(action):
		p.guard.restart()
	case action == keys.Allow:
		p.guard.pass(func() { p.answer(model.Command{Action: model.ActionAllow}) })
	case action == keys.Deny:
		p.guard.pass(func() { p.answer(model.Command{Action: model.ActionDeny}) })
	case !p.guard.open():
		p.guard.restart()
	case action == keys.DraftRule:
		p.draftRule(p.row, p.call, func(verdict model.Verdict) { p.ruled = verdict })
	default:
		p.askText(action)
	}
}

func (p *promptScreen) askText(action keys.Action) {
	cmd := model.Command{Action: model.ActionResult, IsError: action == keys.Fail}
	d := &askDialog{title: "Result of " + p.call.Name(), help: "The agent takes this as the tool's answer.", verb: "send"}
	switch action {
	case keys.DenyReason:
		cmd.Action, d.title, d.help, d.verb = model.ActionDeny, "Deny "+p.call.Name(), "Tell the agent why, or what to do instead.", "deny"
	case keys.Fail:
		d.title = "Error from " + p.call.Name()
	default:
	}
	d.submit = func(d *askDialog, text string) {
		if cmd.Text = text; blank(text) && cmd.Action == model.ActionResult {
			d.finish(errors.New("type something first"))
			return
		}
		p.typed[action] = text
		d.finish(nil)
		p.answer(cmd)
	}
	if p.typed == nil {
		p.typed = map[keys.Action]string{}
	}
	p.ask(d, p.typed[action])
}

func (p *promptScreen) answer(cmd model.Command) {
	if !p.waiting() {
		return
	}
	cmd.Session, cmd.Call = p.row.Key(), p.call.ID
	p.sent, p.failure = cmd.Action, nil
	p.do(cmd, func(receipt model.Receipt, err error) {
		if err == nil {
			p.receipt = &receipt
			return
		}
		p.sent, p.failure = "", err
		if p.guard.restart(); p.top() != p {
			p.complain(fmt.Errorf("%s in %s did not count: %w", cmd.Action, quotedTitle(p.row), err))
		}
	})
}
