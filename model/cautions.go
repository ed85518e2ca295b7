package model

import (
	"strings"
	"time"
)

// abandonedAfter is how long another agent's log may stand still in mid-turn before it no longer counts as running.
const abandonedAfter = 24 * time.Hour

// Abandoned reports whether, by a given time, another agent's log has stopped in mid-turn.
// Such a log does not record that its program was closed.
func (s *Summary) Abandoned(now time.Time) bool {
	return !s.Can(RecordEveryStop) && s.State.Busy() && !s.LastEvent.IsZero() && now.Sub(s.LastEvent) > abandonedAfter
}

// AsOf returns the summary as it stands at a later time, with no further event.
func (s Summary) AsOf(now time.Time) Summary {
	if s.Abandoned(now) {
		s.State, s.Reason, s.Since = Unknown, "its log stops in mid-turn", s.LastEvent
		s.Repeat, s.Error = Repeat{}, nil
	}
	return s
}

// capWarning is for a runner's agent that has ended a turn with no word of its cost.
func (s *Session) capWarning(sum *Summary) string {
	if sum.Can(PriceEveryTurn) || !sum.Cap.Set || sum.Cost.Known || !s.everFinished || sum.State == Terminated {
		return ""
	}
	return "its agent reports no cost, so the cap of " + sum.Cap.Cents.String() + " cannot hold"
}

// refusalOf puts a refusal's details into words. Its category and its explanation may each be missing.
func refusalOf(idle Event) string {
	text := clip(strings.TrimSpace(idle.Field("stop_details.explanation")), requestLimit)
	category := clip(strings.TrimSpace(idle.Field("stop_details.category")), nameLimit)
	if text == "" {
		text = "the model declined"
	}
	if category != "" {
		text += " (category: " + category + ")"
	}
	return text
}

// unreadMessages counts the messages that the agent has not started on, and gives the start of the first.
func (s *Session) unreadMessages() (count int, first string) {
	count = s.held.messages
	if s.messaged {
		return count + 1, clip(s.request.read(startOf), briefLimit)
	}
	if count == 0 {
		return 0, ""
	}
	for input := range s.held.inputs.all() {
		if isMessage(input.Event) {
			return count, input.gist
		}
	}
	return count, ""
}
