package search_test

import (
	"testing"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/search"
	"blaiseboard/ui/internal/screentest"
	"blaiseboard/ui/internal/text"
)

func TestAHitOpensInItsPlace(t *testing.T) {
	s := screentest.New(t, screentest.Setup{})
	s.Emit("schema", "running", "message Apply the Migration to staging", "call c1 bash allow make migrate\x1b[2J", "idle end_turn")
	s.Emit("other", "running", "says nothing to see")
	unread := *s.Emit("unread")
	unread.Unread, unread.State = true, "unknown"
	s.Put(&unread)
	s.Open(search.Open, screen.Go{})
	s.Paste("since:soon")
	s.Press("enter")
	s.See("since: takes a duration")
	s.Press("ctrl+u")
	s.Paste("migr")
	s.HoldWork = true
	s.Press("enter")
	s.See("Searching…")
	s.Release()
	s.See("2 hits · 1 session not covered")
	if s.StyleOf("Migration") != text.Attention {
		t.Error("the match should stand out")
	}
	s.Golden("hits")
	s.Press("enter")
	if to := s.Unrouted[0]; to.To != keys.ShowLog || to.Row.ID != "schema" || to.Event != "c1" {
		t.Errorf("%+v", to)
	}
	s.Press("/")
	s.Paste("aine")
	s.Press("enter")
	s.See("0 hits", "Nothing matches")
}
