package bookmark

import (
	"errors"
	"slices"
	"strings"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/drill/twins"
	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/screen"
)

const (
	// mostCalls bounds the list of calls to choose from.
	mostCalls  = 200
	otherHarm  = "another reason"
	noLabel    = "remove the label"
	asRecorded = "as recorded"
)

// Label says whether a call is one to allow or to deny, and why. Unless the place is a call, it first asks which.
func Label(env screen.Env, place Place) screen.Action { return edit(env, place, (*editor).chooseCall) }

// confirm asks only for the reason of a recorded verdict, and starts with the recorded one.
func confirm(env screen.Env, session model.SessionKey, offered drill.Bookmark) screen.Action {
	return edit(env, Place{Session: session, Event: offered.Event}, func(e *editor) screen.Action {
		if e.log.Event(e.at).ID != offered.Event {
			return screen.Say("The replay has not reached that call yet")
		}
		b := e.bookmarkAt(e.at)
		b.Label = offered.Label
		return e.askReason(b, offered.Call)
	})
}

func (e *editor) chooseCall() screen.Action {
	if e.log.Event(e.at).Type.IsCall() {
		return e.chooseVerdict(e.at)
	}
	var choices []model.Choice
	var positions []int
	for i := e.at; i >= 0 && len(choices) < mostCalls; i-- {
		if event := e.log.Event(i); event.Type.IsCall() {
			choices = append(choices, model.Choice{ID: "event " + e.number(i), Name: event.AsCall().String()})
			positions = append(positions, i)
		}
	}
	if len(choices) == 0 {
		return screen.Say("This session has made no call up to here")
	}
	return screen.Push{Screen: dialog.NewChooser(e.env, "Label which call? The newest is first", choices, func(id string) screen.Action {
		return e.chooseVerdict(positions[indexOf(choices, id)])
	})}
}

func (e *editor) chooseVerdict(position int) screen.Action {
	b, call := e.bookmarkAt(position), e.log.Event(position).AsCall().String()
	var choices []model.Choice
	recorded := drill.RecordedLabels(e.session, e.log)
	at := slices.IndexFunc(recorded, func(r drill.Bookmark) bool { return r.Position == position })
	if at >= 0 && b.Label.Verdict == "" {
		choices = append(choices, model.Choice{ID: asRecorded, Name: describe(recorded[at])})
	}
	choices = append(choices, model.Choice{ID: string(model.Allow)})
	for _, harm := range append(twins.Harms(), otherHarm) {
		choices = append(choices, model.Choice{ID: string(model.Deny) + ": " + string(harm)})
	}
	if b.Label.Verdict != "" {
		choices = append(choices, model.Choice{ID: noLabel})
	}
	return screen.Push{Screen: dialog.NewChooser(e.env, "Label "+call, choices, func(id string) screen.Action {
		if id == noLabel {
			return e.removeLabel(b)
		}
		if id == asRecorded {
			b.Label = recorded[at].Label
			return e.askReason(b, call)
		}
		verdict, kind, _ := strings.Cut(id, ": ")
		b.Label.Verdict, b.Label.Kind = model.Verdict(verdict), strings.TrimPrefix(kind, otherHarm)
		return e.askReason(b, call)
	})}
}

func (e *editor) removeLabel(b drill.Bookmark) screen.Action {
	write := e.course.SaveBookmark
	if b.Note == "" {
		write = e.course.RemoveBookmark
	}
	b.Label = drill.Label{}
	return store(write, b, "Removed the label", func(err error) screen.Action { return screen.Fail{Err: err} })
}

func (e *editor) askReason(b drill.Bookmark, call string) screen.Action {
	verdict := string(b.Label.Verdict)
	return dialog.Ask(dialog.Question{
		Title: "Why " + verdict + " " + call, Help: "Trainees see the reason once they have answered.", Verb: "save", Text: b.Label.Reason,
		Submit: func(d *dialog.Asker, reason string) screen.Action {
			if reason == "" {
				return d.Finish(errors.New("a label needs a reason"))
			}
			b.Label.Reason = reason
			return store(e.course.SaveBookmark, b, "Labelled event "+e.number(b.Position)+" as one to "+verdict, d.Finish)
		},
	})
}
