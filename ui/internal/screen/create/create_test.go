package create_test

import (
	"context"
	"testing"

	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/create"
	"blaiseboard/ui/internal/screentest"
)

// catalogue has two agents and one environment.
type catalogue struct{ screen.Remote }

func (catalogue) Choices(context.Context, string) (agents, environments []model.Choice, err error) {
	return []model.Choice{{ID: "a1", Name: "coder"}, {ID: "a2", Name: "writer"}}, []model.Choice{{ID: "e1"}}, nil
}

func TestOnlyRealChoicesAreAskedAbout(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Height: 12, Sources: screen.Sources{Remote: catalogue{}}})
	s.Open(create.Open, screen.Go{})
	s.Press("j")
	s.Golden("agent")
	s.Press("enter", "enter")
	s.See("needs a prompt")
	s.Paste("write the docs")
	s.Press("enter", "esc")
	s.See("> write the docs")
	s.Press("enter", "5", "enter")
	s.See("Created new")
	s.WantSent(model.Command{
		Action: model.ActionNew, Session: screentest.Key(""), Agent: "a2", Environment: "e1", Text: "write the docs",
		Cap: model.Cap{Cents: 500, Known: true, Set: true},
	})
}

func TestAListThatComesAfterACancelOpensNothing(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Sources: screen.Sources{Remote: catalogue{}}})
	s.HoldWork = true
	s.Open(create.Open, screen.Go{})
	s.See("reading the agents")
	s.Press("esc")
	s.Release()
	s.See("!New session")
}
