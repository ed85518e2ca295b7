package ui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

func (p *promptScreen) view(width, height int) []string {
	t := &p.theme
	status := p.status()
	foot := paragraph(width, plainText, "", status.paint, status.text, max(1, min(3, height/5)))
	head := p.context(width, height)
	// The input comes first where room is short.
	head = head[:max(1, min(len(head), height-len(foot)-2-max(1, height/4)))]
	room := height - len(head) - len(foot) - 2
	body := fill(p.input.view(t, width, room), room)
	if p.top() == p {
		p.guard.shown()
		p.readToEnd = p.readToEnd || p.input.pane.atEnd()
	}
	return slices.Concat(head, []string{p.heading(width, t.dim, "input")}, body, []string{p.heading(width, t.dim, p.input.pane.place())}, foot)
}

// context says whose call this is, what led to it, and what else waits.
func (p *promptScreen) context(width, height int) []string {
	t, r := &p.theme, p.row
	title := map[model.Need]string{
		model.NeedsVerdict: "Allow " + p.call.Name() + "?", model.NeedsResult: p.call.Name() + " waits for a result",
		model.NeedsWorker: p.call.Name() + " waits for a worker",
	}[p.call.Need()]
	if age := humanize.Since(p.call.Since, p.now()); age != "" && p.waiting() {
		title += " · waiting " + age
	}
	lines := []string{p.heading(width, t.attention, title), p.identity(r, width)}
	fact := func(label string, paint paint, text string, limit int) {
		lines = append(lines, paragraph(width, t.dim, fmt.Sprintf("%-8s", label), paint, text, limit)...)
	}
	if p.call.DeniedBefore {
		fact("Repeat", t.danger, "this session made the same call before, and it was denied", 1)
	}
	if link := p.linkWords(r); link != "" {
		fact("Link", t.warning, link+": it may have been answered since", 1)
	}
	fact("Request", plainText, cmp.Or(r.Request, "(not in this log)"), max(1, min(4, height/8)))
	var others []string
	for _, c := range r.Waiting {
		if c.ID != p.call.ID {
			others = append(others, c.String())
		}
	}
	if len(others) > 0 {
		fact("Also", plainText, "waits on "+humanize.Count(len(others), "other call")+": "+strings.Join(others, "; "), max(1, min(2, height/12)))
	}
	from := p.call.ID
	if p.call.Thread != "" {
		from += ", from a sub-agent"
	}
	fact("Event", t.dim, from, 1)
	return lines
}

// status says what the call waits for, or how its answer went.
func (p *promptScreen) status() piece {
	t := &p.theme
	outcome, settled := p.row.Outcome(p.call.ID)
	_, open := p.row.Awaited(p.call.ID)
	words := map[model.Action]string{model.ActionAllow: "Allowed", model.ActionDeny: "Denied", model.ActionResult: "Result sent"}
	overruled := settled && (outcome.Voided || outcome.Verdict != "" && string(outcome.Verdict) != string(p.sent))
	switch {
	case p.sent != "" && p.receipt == nil:
		return piece{t.busy, "Sending " + string(p.sent) + "…"}
	case p.sent != "" && !overruled && p.training != nil:
		return piece{t.good, "✓ " + words[p.sent] + "."}
	case p.sent != "" && !overruled:
		return piece{t.good, "✓ " + words[p.sent] + ": confirmed by the platform."}
	case settled && outcome.Voided:
		return piece{t.warning, "No longer waiting: an interrupt or its thread's end voided it."}
	case settled && p.player != nil:
		return piece{t.dim, "Answered: " + explain.Outcome(outcome) + "."}
	case settled && p.ruled != "" && outcome.Verdict == p.ruled:
		return piece{t.good, "✓ " + words[model.Action(p.ruled)] + ", as your new rule says."}
	case settled:
		return piece{t.warning, "Answered elsewhere: " + explain.Outcome(outcome) + "."}
	case errors.Is(p.failure, model.ErrAnsweredElsewhere):
		return piece{t.warning, "Not sent, " + p.failure.Error() + "."}
	case !open:
		return piece{t.warning, "No longer waiting: the session is " + p.row.State.Words() + "."}
	case p.failure != nil:
		return piece{t.danger, "✗ Failed, and still waiting: " + p.failure.Error()}
	}
	return p.waitingStatus()
}

func (p *promptScreen) waitingStatus() piece {
	t := &p.theme
	switch need := p.call.Need(); {
	case !p.waiting():
		return piece{t.busy, "An answer is on its way."}
	case need == model.NeedsWorker:
		return piece{t.warning, "Allowed already. It waits for a worker to run it, not for you."}
	case p.whyReadOnly() != nil:
		return piece{t.dim, "It waits for a " + string(need) + ", but " + p.whyReadOnly().Error() + "."}
	case need == model.NeedsResult:
		return piece{t.warning, "A custom tool: it waits for a program's result, not for a verdict. You can type one."}
	case !p.call.Allowable():
		return piece{t.warning, "It can only be denied."}
	case !p.readToEnd:
		return piece{t.warning, "More below. Allow is off until you have scrolled to the end."}
	case p.top() != p:
		return piece{}
	case !p.guard.open():
		return piece{t.dim, "Read it first…"}
	}
	return piece{plainText, "Your verdict?"}
}

func (p *promptScreen) hints() []hint {
	var hints []hint
	if !p.readToEnd {
		hints = append(p.input.pane.hints(p.console), p.hint(keys.Bottom))
	}
	for _, action := range []keys.Action{keys.Allow, keys.Deny, keys.DenyReason, keys.Result, keys.Fail} {
		if p.offers(action) && p.guard.open() {
			hints = append(hints, p.hint(action))
		}
	}
	if p.anotherCallWaits() {
		hints = append(hints, p.hintAs(keys.Answer, "next call"))
	}
	if hints = append(hints, p.hintsFor(keys.Back, keys.ShowLog)...); p.offers(keys.DraftRule) && p.guard.open() {
		hints = append(hints, p.hint(keys.DraftRule))
	}
	return hints
}

// anotherCallWaits leaves out this call, which the row still holds while its answer is on the way.
func (p *promptScreen) anotherCallWaits() bool {
	others := p.fleet.tally.states[model.NeedsAction]
	if p.row.State == model.NeedsAction {
		others--
	}
	return others > 0 || slices.ContainsFunc(p.row.Waiting, func(c model.Call) bool { return c.ID != p.call.ID })
}
