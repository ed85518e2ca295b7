package inbox_test

import (
	"testing"
	"time"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/inbox"
	"blaiseboard/ui/internal/screentest"
)

func open(t *testing.T) *screentest.Stage {
	s := screentest.New(t, screentest.Setup{Height: 12})
	s.Emit("capped", "running", "usage 51 50", "idle budget_reached")
	s.Emit("waits", append([]string{"says a", "says b", "says c"}, screentest.Asks("c1", "make")...)...)
	s.Open(inbox.Open, screen.Go{})
	return s
}

func TestAnItemThatIsDealtWithKeepsItsPlaceUnderTheCursor(t *testing.T) {
	s := open(t)
	s.Golden("inbox")
	s.Emit("capped", "cap 500", "running")
	s.See("dealt with")
	s.Press("j", "enter")
	if len(s.Unrouted) != 1 || s.Unrouted[0].To != keys.Answer || s.Unrouted[0].Call.ID != "c1" {
		t.Errorf("got %+v", s.Unrouted)
	}
}

func TestASnoozeLastsFifteenMinutes(t *testing.T) {
	s := open(t)
	s.Press("z")
	s.Wait(14 * time.Minute)
	s.See("Inbox: 1 item", "snoozed")
	s.Wait(time.Minute + time.Second)
	s.See("Inbox: 2 items", "!snoozed")
}
