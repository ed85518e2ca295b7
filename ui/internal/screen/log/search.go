package log

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/model"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/screen"
)

// The directions of a search.
const forward, backward = 1, -1

func (s *log) askSearch() screen.Action {
	return dialog.Ask(dialog.Question{
		Title: "Search this log", Help: "Any letter case. It looks in the whole of each event.", Verb: "search",
		Submit: func(d *dialog.Asker, query string) screen.Action {
			s.events.Query = strings.ToLower(query)
			direction := forward
			if s.events.Following() {
				direction = backward
			}
			return screen.All{d.Finish(nil), s.search(direction)}
		},
	})
}

// search goes round the log from the cursor, off the loop, as a log can be long.
func (s *log) search(direction int) screen.Action {
	events := s.env.Log(s.session)
	from, query, bookkeeping := s.events.Selected(), s.events.Query, s.events.ShowBookkeeping
	if query == "" || events.Len() == 0 {
		return nil
	}
	if s.events.Following() && direction == backward {
		from = events.Len()
	}
	s.searches++
	number := s.searches
	find := func(ctx context.Context) func() screen.Action {
		found := -1
		for n := 1; n <= events.Len() && found < 0 && ctx.Err() == nil; n++ {
			i := (from + direction*n + 2*events.Len()) % events.Len()
			if (bookkeeping || !events.Mark(i).Bookkeeping) && mentions(events.Event(i), query) {
				found = i
			}
		}
		return func() screen.Action { return s.showMatch(number, query, found) }
	}
	return screen.All{screen.Say("Searching…"), screen.Work(find)}
}

func (s *log) showMatch(search int, query string, at int) screen.Action {
	switch {
	case search != s.searches:
		return nil
	case at < 0 || at >= s.events.Log().Len():
		return screen.Fail{Err: fmt.Errorf("no event mentions %q", query)}
	}
	s.events.Jump(at)
	return screen.Say("")
}

func mentions(e model.Event, query string) bool {
	words := wordlog.Speaker{Number: func(string) string { return "" }}.Say(e)
	texts := append([]string{words.Kind, words.Text, e.ID}, words.Notes...)
	if e.Type.IsCall() {
		texts = append(texts, e.Input(), e.Field("input.command"))
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), query) })
}
