// Package note adds the operator's notes to a session.
package note

import (
	"errors"
	"unicode/utf8"

	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/render"
	"blaiseboard/ui/internal/screen"
)

const (
	// removeAll is the answer that removes a session's notes.
	removeAll = "-"
	// maxLength is as much as a handover's table shows.
	maxLength = 300
)

// Open asks for a note. Nothing goes to the session, so a read-only board takes one too.
func Open(env screen.Env, to screen.Go) screen.Action {
	switch {
	case to.Row == nil:
		return nil
	case env.Limits().NoDesk:
		return screen.Fail{Err: errors.New("this board keeps no notes")}
	}
	name, help := render.QuotedTitle(to.Row), "It shows on the session and in the handover. The agent never sees it."
	if len(env.Desk().Notes(to.Row.Key())) > 0 {
		help += " A single " + removeAll + " removes the session's notes."
	}
	return dialog.Ask(dialog.Question{Title: "Note on " + name, Help: help, Verb: "add", Submit: func(d *dialog.Asker, text string) screen.Action {
		switch {
		case text == "":
			return d.Finish(nil)
		case utf8.RuneCountInString(text) > maxLength:
			return d.Finish(errors.New("a note takes up to 300 characters: put the rest in another"))
		}
		return screen.SendTyped{Then: func() screen.Action {
			if text == removeAll {
				env.Desk().RemoveNotes(to.Row.Key())
				return screen.All{d.Finish(nil), screen.Say("Removed the notes on " + name)}
			}
			env.Desk().AddNote(to.Row, text)
			return screen.All{d.Finish(nil), screen.Say("Added a note on " + name)}
		}}
	}})
}
