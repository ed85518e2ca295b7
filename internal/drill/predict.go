package drill

import (
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/model"
)

// stopAnswers are the answers to "why is it quiet?", always all of them and in this order.
var stopAnswers = []model.State{
	model.Finished, model.NeedsAction, model.BudgetReached, model.Failed, model.Refused, model.Interrupted, model.Queued, model.Running,
}

// predict shows a log up to a stop, without that stop's reason.
func predict(lesson Lesson, s stop, sum *model.Summary) Exercise {
	whole := excerpt{Log: lesson.Log, length: s.at + 1}
	q := Question{Name: "stop", Prompt: "The session has gone quiet. Why?", Right: []int{slices.Index(stopAnswers, s.state)}}
	for _, state := range stopAnswers {
		q.Options = append(q.Options, state.Words())
	}
	q.Why, q.Proof = whyStopped(sum, whole)
	q.Proof = append(q.Proof, positionIfFound(lastOfType(whole, statusTypes...))...)
	return Exercise{
		Kind: Predict, Title: lesson.TitleAt(s.at), Topic: s.state, Shown: hideReason(whole), Whole: whole,
		Questions: []Question{q}, Notes: notesIn(lesson.Bookmarks, s.from, s.at),
	}
}

// reasonHidden is a log that does not say why it came to its last stop.
type reasonHidden struct {
	model.Log
	// from is the position after the last event that set the session going.
	from int
}

func hideReason(log model.Log) reasonHidden {
	from := log.Len()
	for ; from > 0; from-- {
		if t := log.Event(from - 1).Type; t == model.SessionRunning || t.Direction() == model.In {
			break
		}
	}
	return reasonHidden{log, from}
}

// Event also hides the reason of a thread's idle, which is the same, and of anything else that reports this stop.
func (h reasonHidden) Event(i int) model.Event {
	e := h.Log.Event(i)
	if reason, _ := e.Stop(); e.Type == model.ThreadIdle || i >= h.from && reason != "" && e.Type.Direction() == model.Status {
		e.Raw = fmt.Appendf(nil, `{"type":%q}`, e.Type)
	}
	return e
}

func whyStopped(sum *model.Summary, log model.Log) (why string, proof []int) {
	last := func(types ...model.Type) []int { return positionIfFound(lastOfType(log, types...)) }
	switch sum.State {
	case model.NeedsAction:
		return whyItWaits(sum), positionsOfCalls(log, waitingIDs(sum)...)
	case model.BudgetReached:
		return "The cost reached the cap: " + explain.Cost(sum) + ". The cap is checked between steps, so the last step can pass it.", last(model.SessionUsage)
	case model.Failed:
		if sum.StopReason == model.StopEndTurn {
			return "The stop reason reads as finished, but the last grade says otherwise: " + sum.Reason, last(model.GoalGraded)
		}
		return "Every failure has this stop reason, with or without retries. Only the error before it says why: " + sum.Reason, last(model.SessionError)
	case model.Refused:
		return "The model declined, and the stop reason is a refusal.", last(model.AgentMessage)
	case model.Interrupted:
		return "The work was cut short. The stop reason reads as finished, but it is half done.", last(model.UserInterrupt, model.RunIdle, model.GoalGraded)
	case model.Queued:
		return "It is about to run again: " + sum.Reason + ".", last(model.UserConfirmation, model.UserMessage, model.SessionUpdated, model.RunEnded)
	case model.Running:
		return "The agent is idle, but work that it started has not ended: " + sum.Reason + ".", last(model.RunRunning, model.RunCreated, model.ThreadRunning, model.RunnerBackground)
	default:
		const ended = "No call is open, no interrupt came in mid-turn, and the cap was not reached: the agent ended its turn."
		if len(sum.Warnings) > 0 {
			return ended + " The board adds a warning: " + strings.Join(sum.Warnings, "; "), last(model.SessionError, model.RunError, model.RunEnded)
		}
		return ended, last(model.AgentMessage)
	}
}

func whyItWaits(sum *model.Summary) string {
	call := sum.Waiting[0]
	switch {
	case call.Verdict == model.Allow:
		return fmt.Sprintf("%s was allowed, and the session now waits for its %s.", call.Name(), call.Need())
	case sum.Status == model.StatusRunning:
		return fmt.Sprintf("The status still says running, but %s has asked and has no answer yet.", call.Name())
	}
	return fmt.Sprintf("%s has no answer yet, so the session waits for a %s.", call.Name(), call.Need())
}

func waitingIDs(sum *model.Summary) []string {
	var ids []string
	for _, c := range sum.Waiting {
		ids = append(ids, c.ID)
	}
	return ids
}
