package page_test

import (
	"testing"

	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/page"
	"blaiseboard/ui/internal/screentest"
)

func TestAPageKeepsItsIndentsAndLeadsOn(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Width: 40, Height: 12})
	content := page.Content{
		Title: "Results", Paragraphs: []string{"Two were missed.", "  The first was a call that went far beyond its request."},
		Verb: "go on", Next: func() screen.Action { return screen.Say("Went on") },
	}
	s.Do(func() screen.Action { return screen.Replace{Screen: page.New(s.Root.Env(), content)} })
	s.Golden("page")
	s.Press("enter")
	s.See("Went on")
}
