package model

import "time"

// Standing is how far a session's events reach. It costs almost nothing to get,
// so a feed can hold it against the session object after every event.
type Standing struct {
	State State
	// Status and StatusAt come from the events alone, whatever the session object says.
	Status   SessionStatus
	StatusAt time.Time
	// Events counts the processed events, and LastEvent is the time of the newest.
	Events    int
	LastEvent time.Time
	// QueuedMessages counts the messages whose processed copy has not come.
	QueuedMessages int
	// UnseenCalls counts the calls that an idle named, and that the events do not hold.
	UnseenCalls int
	// OutputTokens is from the last usage event, or 0.
	OutputTokens int64
}

// Standing says how far the events so far reach.
func (s *Session) Standing() Standing {
	return Standing{
		State: s.state(), Status: s.status, StatusAt: s.statusAt, Events: s.events, LastEvent: s.lastAt,
		QueuedMessages: s.held.fresh, UnseenCalls: s.calls.unseen, OutputTokens: s.outputTokens,
	}
}
