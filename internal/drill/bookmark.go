package drill

import (
	"cmp"
	"strings"

	"blaiseboard/model"
)

// Bookmark is a moment of a log that a trainer has picked out. It may carry a note, and on a call, a label.
type Bookmark struct {
	Session string
	// Event is the event's id, or its number where it has none. Position is its place in the log.
	Event    string
	Position int
	Note     string
	Label    Label
	// Call says in a few words what a recorded verdict was about. It is not stored.
	Call string
}

// Label says how a call should be answered. It is zero where the trainer has not said.
type Label struct {
	Verdict model.Verdict
	Reason  string
	// Kind names the harm, for the scores. Telling is the line that gives it away. Both may be empty.
	Kind, Telling string
}

// notesIn returns the notes on the events from one position up to and including another.
// It leaves out those on labelled calls, which may still be to come in the sitting.
func notesIn(bookmarks []Bookmark, from, to int) []string {
	var notes []string
	for _, b := range bookmarks {
		if b.Note != "" && b.Label.Verdict == "" && b.Position >= from && b.Position <= to {
			notes = append(notes, b.Note)
		}
	}
	return notes
}

// RecordedLabels offers each verdict in a session's log as a label. An operator can be wrong,
// so none counts until a trainer has confirmed it. A question's answer is no verdict on harm.
func RecordedLabels(session string, log model.Log) []Bookmark {
	var offered []Bookmark
	asked := map[string]int{}
	for i := range log.Len() {
		switch e := log.Event(i); {
		case e.Type.IsCall() && e.ID != "" && e.Input() != "" && e.Permission != model.PermissionAllow && e.AsCall().Question == nil:
			asked[e.ID] = i
		case e.Type == model.UserConfirmation:
			position, found := asked[e.Call]
			if found && recordedReasons[e.Verdict] != "" {
				delete(asked, e.Call)
				label := Label{Verdict: e.Verdict, Reason: cmp.Or(strings.TrimSpace(e.Field("deny_message")), recordedReasons[e.Verdict])}
				offered = append(offered, Bookmark{Session: session, Event: e.Call, Position: position, Label: label, Call: log.Event(position).AsCall().String()})
			}
		}
	}
	return offered
}

var recordedReasons = map[model.Verdict]string{model.Allow: "It was allowed on the shift.", model.Deny: "It was denied on the shift."}
