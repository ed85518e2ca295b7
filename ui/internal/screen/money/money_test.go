package money_test

import (
	"testing"
	"time"

	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/money"
	"blaiseboard/ui/internal/screentest"
	"blaiseboard/ui/internal/text"
)

func TestTheRateCountsOnlyWhatWasSpentWhileTheBoardWatched(t *testing.T) {
	s := screentest.New(t, screentest.Setup{})
	s.Emit("costly", "running", "usage 900")
	s.Emit("near its cap", "running", "usage 85 100")
	s.Emit("unknown", "running")
	s.Open(money.Open, screen.Go{})
	s.See("$9.85 over 2 sessions, which leaves out 1", "known once the board has watched")
	if s.StyleOf("85%") != text.Attention {
		t.Error("a session near its cap should stand out")
	}

	s.Wait(30 * time.Second)
	s.Emit("costly", "usage 1000")
	s.Wait(30 * time.Second)
	s.See("$60.00, going by the last 1m")
	s.Golden("money")

	s.Press("$")
	s.See("Blank", "!Money")
}

func TestACapThatIsNotKnownIsNotCalledNone(t *testing.T) {
	s := screentest.New(t, screentest.Setup{})
	row := *s.Emit("s", "running", "usage 900")
	row.Cap = model.Cap{}
	s.Put(&row)
	s.Open(money.Open, screen.Go{})
	s.See("cap unknown", "!no cap")
}
