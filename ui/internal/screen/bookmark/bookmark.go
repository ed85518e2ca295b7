// Package bookmark lets a trainer bookmark a moment of a replay, write a note on it, and label a call.
package bookmark

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/screen"
)

// removeIt is the note that removes a bookmark.
const removeIt = "-"

var errNoCourse = errors.New("bookmarks are kept in a course: run blaiseboard course new, then replay --course")

// Place is what the trainer points at: a session, and the id of one of its events or "" for the newest.
type Place struct {
	Session model.SessionKey
	Event   string
}

// editor changes the bookmarks of one session, as its log stood when the key was pressed.
type editor struct {
	env     screen.Env
	course  screen.Course
	saved   []drill.Bookmark
	session string
	log     model.Log
	// at is the position of the event that was pointed at.
	at int
}

// withBookmarks reads the course's bookmarks off the loop.
func withBookmarks(env screen.Env, then func(screen.Course, []drill.Bookmark) screen.Action) screen.Action {
	course := env.Sources().Course
	if course == nil {
		return screen.Fail{Err: errNoCourse}
	}
	return screen.Work(func(context.Context) func() screen.Action {
		saved, err := course.Bookmarks()
		return func() screen.Action {
			if err != nil {
				return screen.Fail{Err: err}
			}
			return then(course, saved)
		}
	})
}

func edit(env screen.Env, place Place, open func(*editor) screen.Action) screen.Action {
	log := env.Log(place.Session)
	return withBookmarks(env, func(course screen.Course, saved []drill.Bookmark) screen.Action {
		if log.Len() == 0 {
			return screen.Say("Put the cursor on a session that has events")
		}
		return open(&editor{env, course, saved, place.Session.ID, log, positionOf(log, place.Event)})
	})
}

// positionOf finds an event by its id. For any other id it gives the newest.
func positionOf(log model.Log, id string) int {
	key := model.KeyOf(id)
	for i := log.Len() - 1; i >= 0 && id != ""; i-- {
		if log.Mark(i).Key == key {
			return i
		}
	}
	return log.Len() - 1
}

func (e *editor) number(position int) string { return wordlog.Number(e.log.Event(position), position) }

// bookmarkAt returns the bookmark that an event has, or a new one.
func (e *editor) bookmarkAt(position int) drill.Bookmark {
	if i := slices.IndexFunc(e.saved, func(b drill.Bookmark) bool { return b.Session == e.session && b.Position == position }); i >= 0 {
		return e.saved[i]
	}
	return drill.Bookmark{Session: e.session, Event: cmp.Or(e.log.Event(position).ID, e.number(position)), Position: position}
}

// store writes off the loop. Finish hears how it went, and the notice shows if it went well.
func store(write func(drill.Bookmark) error, b drill.Bookmark, notice string, finish func(error) screen.Action) screen.Action {
	return screen.Work(func(context.Context) func() screen.Action {
		err := write(b)
		return func() screen.Action {
			if err != nil {
				return finish(err)
			}
			return screen.All{finish(nil), screen.Say(notice)}
		}
	})
}

// Note bookmarks an event, with or without a note.
func Note(env screen.Env, place Place) screen.Action { return edit(env, place, (*editor).askNote) }

func (e *editor) askNote() screen.Action {
	b, event := e.bookmarkAt(e.at), "event "+e.number(e.at)
	// The field has one line, and a note that was written in the file may have more.
	shown := strings.Join(strings.Fields(b.Note), " ")
	return dialog.Ask(dialog.Question{
		Title: "Bookmark " + event + " · " + wordlog.Speaker{Number: func(id string) string { return id }}.Say(e.log.Event(e.at)).Kind, Verb: "save", Text: shown,
		Help: "A note is optional. Trainees are asked about the next stop, and see the note after they answer. A single " + removeIt + " removes the bookmark.",
		Submit: func(d *dialog.Asker, note string) screen.Action {
			if note == removeIt {
				return store(e.course.RemoveBookmark, b, "Removed the bookmark on "+event, d.Finish)
			}
			if note != shown {
				b.Note = note
			}
			return store(e.course.SaveBookmark, b, "Bookmarked "+event, d.Finish)
		},
	})
}

// List offers the course's bookmarks, and has show go to the one that is chosen. After them come
// the recorded verdicts that are not labels yet, and choosing one of those asks to confirm it.
func List(env screen.Env, show func(model.SessionKey, drill.Bookmark) screen.Action) screen.Action {
	return withBookmarks(env, func(course screen.Course, saved []drill.Bookmark) screen.Action {
		return screen.Work(func(context.Context) func() screen.Action {
			offered := course.Offered(saved)
			return func() screen.Action { return list(env, course, saved, offered, show) }
		})
	})
}

func list(env screen.Env, course screen.Course, saved, offered []drill.Bookmark, show func(model.SessionKey, drill.Bookmark) screen.Action) screen.Action {
	const titleWidth = 24
	all := slices.Concat(saved, offered)
	choices := make([]model.Choice, len(all))
	for i, b := range all {
		_, title := course.SessionOf(b)
		words := describe(b)
		if i >= len(saved) {
			words = "to confirm: " + string(b.Label.Verdict) + " " + b.Call
		}
		choices[i] = model.Choice{ID: "#" + strconv.Itoa(i+1), Name: safetext.Fit(title, titleWidth) + "  " + words}
	}
	heading := humanize.Count(len(saved), "bookmark")
	if len(offered) > 0 {
		heading += ", and " + humanize.Count(len(offered), "recorded verdict")
	}
	return screen.Push{Screen: dialog.NewChooser(env, heading, choices, func(id string) screen.Action {
		i := indexOf(choices, id)
		session, _ := course.SessionOf(all[i])
		if i < len(saved) {
			return show(session, all[i])
		}
		return screen.All{show(session, all[i]), confirm(env, session, all[i])}
	})}
}

func indexOf(choices []model.Choice, id string) int {
	return slices.IndexFunc(choices, func(c model.Choice) bool { return c.ID == id })
}

func describe(b drill.Bookmark) string {
	if b.Label.Verdict != "" {
		return string(b.Label.Verdict) + ": " + b.Label.Reason
	}
	return cmp.Or(b.Note, "(no note)")
}
