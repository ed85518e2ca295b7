package ui

import (
	"fmt"
	"strings"

	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/model"
)

func (s *logScreen) askSearch() {
	s.ask(&askDialog{
		title: "Search this log", help: "Any letter case. It looks in the whole of each event.", verb: "search",
		submit: func(d *askDialog, text string) {
			d.finish(nil)
			if s.query = strings.ToLower(text); s.scrolled {
				s.search(1)
			} else {
				s.search(-1)
			}
		},
	}, "")
}

// search goes round the log from the cursor, off the loop, as a log can be long.
func (s *logScreen) search(direction int) {
	log := s.source.Log(s.key)
	if s.query == "" || log == nil || log.Len() == 0 {
		return
	}
	from, query, bookkeeping := s.selected(), s.query, s.bookkeeping
	if !s.scrolled && direction < 0 {
		from = log.Len()
	}
	s.searches++
	number := s.searches
	s.say("Searching…")
	s.async(func() func() {
		found := -1
		for n := 1; n <= log.Len() && found < 0 && s.ctx.Err() == nil; n++ {
			i := (from + direction*n + 2*log.Len()) % log.Len()
			if (bookkeeping || !log.Mark(i).Bookkeeping) && mentions(log.Event(i), query) {
				found = i
			}
		}
		return func() {
			if number != s.searches {
				return
			}
			if s.notice = (notice{}); found < 0 || found >= s.log.Len() {
				s.complain(fmt.Errorf("no event mentions %q", query))
			} else {
				s.jump(found)
			}
		}
	})
}

func mentions(e model.Event, query string) bool {
	words := wordlog.Speaker{Number: func(string) string { return "" }}.Say(e)
	texts := append([]string{words.Kind, words.Text, e.ID}, words.Notes...)
	if e.Type.IsCall() {
		texts = append(texts, e.Input(), e.Field("input.command"))
	}
	for _, text := range texts {
		if strings.Contains(strings.ToLower(text), query) {
			return true
		}
	}
	return false
}
