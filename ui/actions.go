package ui

import (
	"errors"
	"fmt"
	"strings"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// whyReadOnly says why no verdict can be sent, or nil.
func (c *console) whyReadOnly() error {
	switch {
	case c.live == nil:
		return errors.New("this is a replay: nothing can be sent")
	case c.options.ReadOnly:
		return model.ErrReadOnly
	}
	return nil
}

func (c *console) canWrite() bool { return c.whyReadOnly() == nil && c.training == nil }

// writable is canWrite that also tells the operator why not.
func (c *console) writable() bool {
	if c.complain(c.whyReadOnly()); c.training != nil {
		c.complain(errors.New("the shift takes only verdicts"))
	}
	return c.canWrite()
}

// act does what the keys of the session scope do. The row may be nil.
func (c *console) act(action keys.Action, r *model.Row) {
	onRow := map[keys.Action]func(*model.Row){keys.Pause: c.pause, keys.Resume: c.resume, keys.End: c.end, keys.Budget: c.askCap}
	switch {
	case action == keys.Answer:
		c.openNextCall(nil)
	case action == keys.Inbox:
		c.stack = c.stack[:1]
		c.push(&inboxScreen{console: c})
	case action == keys.Money:
		c.push(&moneyScreen{console: c})
	case action == keys.Create && c.writable():
		c.create()
	case action == keys.Copy && r != nil:
		c.copyText("the session's id", r.ID)
	case onRow[action] == nil || r == nil || !c.writable():
	case r.State == model.Terminated:
		c.complain(errors.New("that session has ended for good"))
	default:
		onRow[action](r)
	}
}

func quotedTitle(r *model.Row) string { return "“" + safetext.Cut(titleOf(r), 40) + "”" }

// send does a command, and says how it goes.
func (c *console) send(cmd model.Command, doing, done string) {
	c.say(doing + "…")
	c.do(cmd, func(_ model.Receipt, err error) {
		if c.say(done); err != nil {
			c.complain(fmt.Errorf("%s failed: %w", doing, err))
		}
	})
}

func canPause(r *model.Row) bool {
	return r.State.Busy() || r.State == model.NeedsAction || r.State == model.Unknown || r.Environment.State == model.EnvironmentActive ||
		r.State != model.Terminated && !r.Link.Current()
}

// callsNotRead reports whether the row is known to wait, on calls that the board does not hold yet.
func callsNotRead(r *model.Row) bool { return r.State == model.NeedsAction && len(r.Waiting) == 0 }

// mayVoidUnseen reports whether an interrupt could void a call that the board does not know of.
func mayVoidUnseen(r *model.Row) bool { return callsNotRead(r) || r.Unread || !r.Link.Current() }

func (c *console) pause(r *model.Row) {
	pause := func() {
		c.send(model.Command{Action: model.ActionPause, Session: r.Key()}, "Pausing "+quotedTitle(r), "Paused "+quotedTitle(r))
	}
	switch {
	case !canPause(r):
		c.say("Nothing to pause: " + quotedTitle(r) + " is not running")
	case len(r.Waiting) > 0:
		c.confirm("Pause "+quotedTitle(r)+"?", "That voids "+humanize.Count(len(r.Waiting), "waiting call")+": "+r.Waiting[0].String(), "pause", pause)
	case mayVoidUnseen(r):
		c.confirm("Pause "+quotedTitle(r)+"?", "Its history is not up to date here, so that may void a waiting call.", "pause", pause)
	default:
		pause()
	}
}

func (c *console) end(r *model.Row) {
	c.confirm("End "+quotedTitle(r)+"?", "It cannot be resumed. Its history stays.", "end", func() {
		c.send(model.Command{Action: model.ActionEnd, Session: r.Key()}, "Ending "+quotedTitle(r), "Ended "+quotedTitle(r))
	})
}

func (c *console) resume(r *model.Row) {
	switch {
	case len(r.Waiting) > 0:
		c.push(c.newPrompt(r, r.Waiting[0]))
	case callsNotRead(r):
		c.say(quotedTitle(r) + " waits on a call that has not been read yet")
	case r.State == model.BudgetReached:
		c.askCap(r)
	default:
		c.ask(&askDialog{
			title: "Message to " + quotedTitle(r), help: "Leave it empty to ask the agent to continue.", verb: "send",
			submit: func(d *askDialog, text string) {
				d.send(model.Command{Action: model.ActionSend, Session: r.Key(), Text: text}, "Sent to "+quotedTitle(r))
			},
		}, "")
	}
}

func (c *console) askCap(r *model.Row) {
	if r.Cap.Known && !r.Cap.Set && !r.Runner {
		c.complain(errors.New("that session has no cap, and a cap can only be set when a session is created"))
		return
	}
	title := "Cap for " + quotedTitle(r)
	if r.State == model.BudgetReached {
		title = "Raise the cap to resume " + quotedTitle(r)
	}
	c.ask(&askDialog{
		title: title, help: "Now: " + explain.Cost(&r.Summary) + ". Type the new cap in dollars, or none to remove it.", verb: "set",
		submit: func(d *askDialog, text string) {
			limit, err := model.ParseCap(text)
			if err != nil {
				d.finish(err)
				return
			}
			done := "Removed the cap of " + quotedTitle(r)
			if limit.Set {
				done = "Set the cap of " + quotedTitle(r) + " to " + limit.Cents.String()
			}
			d.send(model.Command{Action: model.ActionBudget, Session: r.Key(), Cap: limit}, done)
		},
	}, "")
}

// fleetHints are the keys for what waits anywhere.
func (c *console) fleetHints() []hint {
	var hints []hint
	if c.fleet.tally.states[model.NeedsAction] > 0 && c.whyReadOnly() == nil {
		hints = append(hints, c.hint(keys.Answer))
	} else if c.fleet.tally.states[model.NeedsAction] > 0 {
		hints = append(hints, c.hintAs(keys.Answer, "read call"))
	}
	if c.inboxCount > 0 && c.training == nil {
		hints = append(hints, c.hintAs(keys.Inbox, fmt.Sprintf("inbox (%d)", c.inboxCount)))
	}
	return hints
}

// rowHints are the keys that act on one session now.
func (c *console) rowHints(r *model.Row) []hint {
	if r == nil || r.State == model.Terminated || !c.canWrite() {
		return nil
	}
	var hints []hint
	if canPause(r) {
		hints = append(hints, c.hint(keys.Pause))
	}
	switch {
	case len(r.Waiting) > 0:
		hints = append(hints, c.hintAs(keys.Resume, "its call"))
	case r.State == model.BudgetReached:
		hints = append(hints, c.hintAs(keys.Resume, "raise cap"))
	case r.State.Busy() || r.State == model.Finished || r.State == model.New:
		hints = append(hints, c.hintAs(keys.Resume, "message"))
	default:
		hints = append(hints, c.hint(keys.Resume))
	}
	if hints = append(hints, c.hint(keys.End)); r.Cap.Set {
		hints = append(hints, c.hint(keys.Budget))
	}
	return hints
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
