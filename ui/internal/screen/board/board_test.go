package board_test

import (
	"testing"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/root"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/board"
	"blaiseboard/ui/internal/screentest"
)

func emptyBoard(t *testing.T) *screentest.Stage {
	first := func(r *root.Root) screen.Screen { return board.New(r.Env(), r.Arranger()) }
	return screentest.New(t, screentest.Setup{Mode: root.Live{First: first}})
}

func busyBoard(t *testing.T) *screentest.Stage {
	s := emptyBoard(t)
	s.Emit("apple", screentest.Asks("c1", "make deploy")...)
	s.Emit("berry", "running", "usage 85 100")
	s.Emit("cherry", "running", "usage 900", "idle end_turn")
	return s
}

func TestTheBoardAtEachWidth(t *testing.T) {
	emptyBoard(t).See("No sessions yet. Press c to create one.")
	s := busyBoard(t)
	s.Golden("board")
	s.Resize(50, 16)
	s.Golden("narrow")
	s.Resize(140, 12)
	s.Golden("wide")
}

func TestAKeyActsOnTheSessionUnderTheCursorWhereverItMoves(t *testing.T) {
	s := busyBoard(t)
	s.Press("j")
	s.Emit("berry", "idle end_turn")
	s.Emit("damson", screentest.Asks("c2", "make")...)
	s.Press("e")
	if len(s.Unrouted) != 1 || s.Unrouted[0].To != keys.End || s.Unrouted[0].Row.ID != "berry" {
		t.Errorf("got %+v", s.Unrouted)
	}
}

func TestTheFilterNarrowsAsItIsTypedAndCanBeTakenBack(t *testing.T) {
	s := busyBoard(t)
	s.Burst("/cost>1")
	s.See("1 of 3 match", "cherry", "!apple")
	s.Press("esc")
	s.See("apple")
	s.Burst("/state:nonsense")
	s.Press("enter")
	s.See("✗", "> state:nonsense")
}

func TestABurstOnlyMoves(t *testing.T) {
	s := busyBoard(t)
	s.Burst("jjpe")
	s.Paste("p")
	s.See("▸•✓ finished")
	if len(s.Unrouted) > 0 && s.Unrouted[0].To != "" {
		t.Errorf("got %+v", s.Unrouted)
	}
}
