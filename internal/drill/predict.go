package drill

import (
	"fmt"
	"slices"

	"blaiseboard/internal/operator/explain"
	"blaiseboard/model"
)

// stops are the answers to "why did it stop?", always all of them and in this order.
var stops = []model.State{
	model.Finished, model.NeedsAction, model.BudgetReached, model.Failed, model.Refused, model.Interrupted, model.Queued,
}

// predict hides the reason of a log's last stop. It reports false where the log does not end in a stop.
func predict(lesson Lesson) (Exercise, bool) {
	at := lastOfType(lesson.Log, model.SessionIdle, model.SessionRunning, model.SessionRescheduled)
	if at < 0 || lesson.Log.Event(at).Type != model.SessionIdle {
		return Exercise{}, false
	}
	whole := excerpt{Log: lesson.Log, length: at + 1}
	sum := summarise(whole)
	right := slices.Index(stops, sum.State)
	if right < 0 {
		return Exercise{}, false
	}
	shown := excerpt{Log: lesson.Log, length: at + 1, replaced: map[int]model.Event{at: withoutReason(lesson.Log.Event(at))}}
	// A thread's own idle gives the same reason, and so may anything else that reports this stop.
	for i, sameStop := at-1, true; i >= 0; i-- {
		e := lesson.Log.Event(i)
		sameStop = sameStop && e.Type != model.SessionRunning && e.Type.Direction() != model.In
		if reason, _ := e.Stop(); e.Type == model.ThreadIdle || sameStop && reason != "" && e.Type.Direction() == model.Status {
			shown.replaced[i] = withoutReason(e)
		}
	}
	q := Question{Name: "stop", Prompt: "The session has gone quiet. Why?", Right: []int{right}}
	for _, state := range stops {
		q.Options = append(q.Options, state.Words())
	}
	q.Why, q.Proof = whyStopped(&sum, whole)
	q.Proof = append(q.Proof, at)
	return Exercise{Kind: Predict, Title: lesson.Title, Topic: sum.State, Shown: shown, Whole: whole, Questions: []Question{q}}, true
}

func withoutReason(e model.Event) model.Event {
	e.Raw = fmt.Appendf(nil, `{"type":%q}`, e.Type)
	return e
}

func whyStopped(sum *model.Summary, log model.Log) (why string, proof []int) {
	switch sum.State {
	case model.NeedsAction:
		return fmt.Sprintf("%s has no answer yet, so the session waits for a %s.", sum.Waiting[0].Name(), sum.Waiting[0].Need()),
			positionsOfCalls(log, waitingIDs(sum)...)
	case model.BudgetReached:
		return "The cost reached the cap: " + explain.Cost(sum) + ". The cap is checked between steps, so the last step can pass it.",
			positionIfFound(lastOfType(log, model.SessionUsage))
	case model.Failed:
		return "The retries ran out. Only the error before the stop says why: " + sum.Reason, positionIfFound(lastOfType(log, model.SessionError))
	case model.Refused:
		return "The model declined, and the stop reason is a refusal.", positionIfFound(lastOfType(log, model.AgentMessage))
	case model.Interrupted:
		return "An interrupt cut the turn short. The stop reason reads as finished, but the work is half done.",
			positionIfFound(lastOfType(log, model.UserInterrupt))
	case model.Queued:
		return "It is about to run again: " + sum.Reason + ".", positionIfFound(lastOfType(log, model.UserConfirmation, model.UserMessage, model.SessionUpdated))
	default:
		return "No call is open, no interrupt came in mid-turn, and the cap was not reached: the agent ended its turn.",
			positionIfFound(lastOfType(log, model.AgentMessage))
	}
}

func waitingIDs(sum *model.Summary) []string {
	var ids []string
	for _, c := range sum.Waiting {
		ids = append(ids, c.ID)
	}
	return ids
}
