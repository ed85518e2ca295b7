package prompt

import (
	"context"
	"fmt"
	"strings"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/dialog"
	"blaiseboard/ui/internal/screen"
)

func (p *prompt) askSearch() screen.Action {
	return dialog.Ask(dialog.Question{
		Title: "Search the input", Help: "Any letter case.", Verb: "search",
		Submit: func(d *dialog.Asker, query string) screen.Action { return screen.All{d.Finish(nil), p.search(query)} },
	})
}

// search also looks, off the loop, in what is too long to show.
func (p *prompt) search(query string) screen.Action {
	p.query = query
	p.input.Search(query)
	omitted, pager := p.input.Omitted(), p.env.Keys().Key(keys.Pager)
	if query == "" || len(omitted) == 0 {
		return nil
	}
	return screen.Work(func(context.Context) func() screen.Action {
		var news screen.Action = screen.Say(fmt.Sprintf("The part that is not shown has no %q", query))
		// The parts are joined, as highlighting splits a line into many.
		if strings.Contains(strings.ToLower(strings.Join(omitted, "")), strings.ToLower(query)) {
			news = screen.Fail{Err: fmt.Errorf("%q is in the part that is not shown: %s opens the pager", query, pager)}
		}
		return func() screen.Action { return news }
	})
}

// searchFact says how the search went, or "" without one.
func (p *prompt) searchFact() string {
	number, total := p.input.Match()
	switch {
	case p.query == "":
		return ""
	case total == 0:
		return "no match for " + p.query
	}
	return fmt.Sprintf("match %d of %d", number, total)
}
