package model

import "strings"

// goal is what the grader last said of the session's goal. The session idles
// with end_turn whatever that was, so only this tells success from failure.
type goal struct {
	set                 bool
	result, explanation string
	// over is set once the turn has ended, so that the next message starts new work.
	over bool
}

func (g *goal) grade(e Event) {
	explanation := strings.TrimSpace(e.Field("explanation"))
	*g = goal{set: true, result: clip(e.Field("result"), nameLimit), explanation: clip(explanation, requestLimit)}
}

// state is the state of a session that has ended its turn.
func (g *goal) state() State {
	switch g.result {
	case "", "satisfied":
		return Finished
	case "interrupted":
		return Interrupted
	case "needs_revision", "max_iterations_reached", "failed":
		return Failed
	}
	return Unknown
}

func (g *goal) problem() *Problem {
	message := "goal not met"
	if g.explanation != "" {
		message += ": " + g.explanation
	}
	return &Problem{Type: "outcome_" + g.result, Message: message}
}
