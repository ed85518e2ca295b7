package event_test

import (
	"testing"

	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/event"
	"blaiseboard/ui/internal/screentest"
)

func TestACallShowsWithItsVerdictAndItsResult(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Height: 16})
	log := wiretest.Log("call c1 bash ask make test", "confirm c1 allow", "result c1 ok\x1b[2J")
	s.Open(event.Open, screen.Go{Log: log})
	s.Golden("call")
	s.Press("J")
	s.See(`"evaluated_permission": "ask"`)
	s.Press("v")
	if _, paged := s.Terminal[0].(screen.Page); !paged {
		t.Errorf("got %+v", s.Terminal)
	}
	s.Press("esc")
	s.See("Blank")
}

func TestACallAndItsVerdictNameWhoGaveIt(t *testing.T) {
	for position, want := range []string{`given by rule "builds"`, `given by rule "builds"`, "!given by"} {
		s := screentest.New(t, screentest.Setup{})
		row := s.Emit("s", "call c1 bash ask make", "confirm c1 allow", "call c2 bash ask make")
		s.Desk.Authors["c1"] = model.Author{Kind: model.ByRule, Name: "builds"}
		s.Open(event.Open, screen.Go{Row: row, Log: s.Log(row.Key()), Position: position})
		s.See(want)
	}
}

func TestNothingOpensWithoutAnEvent(t *testing.T) {
	log := wiretest.Log("running")
	for _, to := range []screen.Go{{}, {Log: log, Position: -1}, {Log: log, Position: 1}} {
		s := screentest.New(t, screentest.Setup{})
		s.Open(event.Open, to)
		s.See("Blank")
	}
}
