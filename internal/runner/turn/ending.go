package turn

import (
	"errors"

	"blaiseboard/model"
)

// Stop is how an agent gave a turn back.
type Stop string

// The stops.
const (
	Done      Stop = "done"
	Declined  Stop = "declined"
	Cancelled Stop = "cancelled"
	Broke     Stop = "broke"
	// FoundDead is an agent that turned out to be gone before it took the message.
	FoundDead Stop = "found-dead"
)

// Result is what came of handing a turn to the agent.
type Result struct {
	Stop Stop
	// Err explains Broke and FoundDead.
	Err error
	// Reason is the agent's word for why it Declined to go on, and Explanation may say more.
	Reason      model.StopReason
	Explanation string
}

// How is what became of a turn.
type How string

// The ways that a turn ends.
const (
	Finished    How = "finished"
	Refused     How = "refused"
	Failed      How = "failed"
	Interrupted How = "interrupted"
	// Suspended is work that the cap cut short. It goes on when the cap is lifted.
	Suspended How = "suspended"
	// Abandoned is work in a session that was ended. It gets no idle event, which would make it look finished.
	Abandoned How = "abandoned"
)

// Ending is how a turn ended.
type Ending struct {
	How How
	// Err explains Failed. Reason and Explanation go with Refused.
	Err         error
	Reason      model.StopReason
	Explanation string
}

func endingOf(cut Cut, cause error, result Result) Ending {
	complete := result.Stop == Done || result.Stop == Declined
	switch {
	case cut == SessionEnd:
		return Ending{How: Abandoned}
	case cut == Interrupt:
		return Ending{How: Interrupted}
	case cut == Failure:
		return Ending{How: Failed, Err: cause}
	case cut == AtCap && !complete:
		return Ending{How: Suspended}
	case result.Stop == Done:
		return Ending{How: Finished}
	case result.Stop == Declined:
		return Ending{How: Refused, Reason: result.Reason, Explanation: result.Explanation}
	case result.Stop == Cancelled:
		return Ending{How: Failed, Err: errors.New("the agent cancelled the turn by itself")}
	}
	return Ending{How: Failed, Err: result.Err}
}

// StopReason is what the idle event says. A message that the cap holds back outranks how the turn ended.
func (e Ending) StopReason(atCap, messageQueued bool) model.StopReason {
	switch {
	case e.How == Suspended, atCap && (e.How == Finished || messageQueued):
		return model.StopBudgetReached
	case e.How == Failed:
		return model.StopRetriesExhausted
	case e.How == Refused:
		return e.Reason
	}
	return model.StopEndTurn
}
