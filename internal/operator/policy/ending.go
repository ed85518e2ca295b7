package policy

import (
	"strings"

	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// Mend is what another end does for a session that has ended already.
type Mend int

// The ways to mend an end.
const (
	NothingToMend Mend = iota
	// Retry runs the teardowns that failed again.
	Retry
	// GiveUp is for a teardown that still runs, or whose place to run is gone. It takes a forced end.
	GiveUp
)

// MendFor says what is left to do about a session's teardown.
func MendFor(row *model.Row) Mend {
	switch environment := row.Environment; {
	case !HasEnded(row) || !environment.Ending && environment.Failures() == "":
		return NothingToMend
	case !environment.Ending && environment.CanRetry():
		return Retry
	}
	return GiveUp
}

// HoldsEnvironment reports whether an end would tear anything down, so that the runner should be asked what.
func HoldsEnvironment(row *model.Row) bool {
	return row.Can(model.RunEnvironment) && (len(row.Environment.Plugs) > 0 || row.State.Busy() || !row.Link.Current())
}

// Consequences puts what a runner foretold of an end or a delete into sentences, the losses first.
func Consequences(action model.Action, ending model.Ending) []string {
	var sentences []string
	add := func(lead string, phrases ...string) {
		if text := strings.Join(phrases, "; "); text != "" {
			sentences = append(sentences, lead+text+".")
		}
	}
	add("It removes ", ending.Removes...)
	add("What else goes is not known: ", ending.Unknown...)
	add("It keeps ", ending.Keeps...)
	if action == model.ActionDelete {
		add("The agent keeps ", ending.AgentKeeps)
	}
	return sentences
}

// WorkLeftOpen says, in sentences, what work an end or a delete would cut off that the row's state may not show.
func WorkLeftOpen(row *model.Row) []string {
	if HasEnded(row) {
		return nil
	}
	var sentences []string
	if row.QueuedMessages > 0 {
		sentence := "That drops " + humanize.Count(row.QueuedMessages, "queued message")
		if row.NextMessage != "" {
			sentence += ": “" + safetext.Cut(row.NextMessage, 80) + "”"
		}
		sentences = append(sentences, sentence+".")
	}
	for _, command := range row.Background {
		sentences = append(sentences, "It stops what runs in the background: "+safetext.Cut(command.Command, 80)+".")
	}
	if row.OpenRuns > 0 {
		sentences = append(sentences, "It has "+humanize.Count(row.OpenRuns, "workflow run")+" open, which that may end for good.")
	}
	return sentences
}
