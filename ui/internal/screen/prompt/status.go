package prompt

import (
	"errors"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/model"
	"blaiseboard/ui/internal/text"
)

func doneWords(answer model.Action) string {
	switch answer {
	case model.ActionAllow:
		return "✓ Allowed"
	case model.ActionDeny:
		return "✓ Denied"
	default:
		return "✓ Result sent"
	}
}

// status says how the call's answer went, or what it waits for.
func (p *prompt) status() text.Span {
	outcome, settled := p.row.Outcome(p.call.ID)
	_, open := p.row.Awaited(p.call.ID)
	verdict := model.Action(outcome.Verdict)
	overruled := settled && (outcome.Voided || verdict != "" && verdict != p.sent)
	switch {
	case p.sent != "" && !p.confirmed:
		return text.Busy.Span("Sending " + string(p.sent) + "…")
	case p.sent != "" && !overruled && p.env.Limits().Simulated:
		return text.Good.Span(doneWords(p.sent) + ".")
	case p.sent != "" && !overruled:
		return text.Good.Span(doneWords(p.sent) + ": confirmed by the platform.")
	case settled && outcome.Voided:
		return text.Warning.Span("No longer waiting: an interrupt or its thread's end voided it.")
	case settled && p.env.Limits().Recorded:
		return text.Dim.Span("Answered: " + explain.Outcome(outcome) + ".")
	case settled && p.ruled != "" && verdict == p.ruled:
		return text.Good.Span(doneWords(p.ruled) + ", as your new rule says.")
	case settled:
		return text.Warning.Span("Answered elsewhere: " + explain.Outcome(outcome) + ".")
	case errors.Is(p.failure, model.ErrAnsweredElsewhere):
		return text.Warning.Span("Not sent, " + p.failure.Error() + ".")
	case !open:
		return text.Warning.Span("No longer waiting: the session is " + p.row.State.Words() + ".")
	case p.failure != nil:
		return text.Danger.Span("✗ Failed, and still waiting: " + p.failure.Error())
	}
	return p.waitingStatus()
}

func (p *prompt) waitingStatus() text.Span {
	need, noVerdicts := p.call.Need(), p.env.Limits().NoVerdicts
	switch {
	case !p.waiting():
		return text.Busy.Span("An answer is on its way.")
	case need == model.NeedsWorker:
		return text.Warning.Span("Allowed already. It waits for a worker to run it, not for you.")
	case noVerdicts != nil:
		return text.Dim.Span("It waits for a " + string(need) + ", but " + noVerdicts.Error() + ".")
	case need == model.NeedsResult:
		return text.Warning.Span("A custom tool: it waits for a program's result, not for a verdict. You can type one.")
	case !p.call.Allowable():
		return text.Warning.Span("It can only be denied.")
	case !p.readToEnd:
		return text.Warning.Span("More below. Allow is off until you have scrolled to the end.")
	case !p.onTop:
		return text.Span{}
	case !p.guard.Open(p.env.Wall()):
		return text.Dim.Span("Read it first…")
	}
	return text.Plain.Span("Your verdict?")
}
