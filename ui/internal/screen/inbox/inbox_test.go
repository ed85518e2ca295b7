package inbox_test

import (
	"testing"
	"time"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/model"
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
	s.Press("j")
	s.Emit("capped", "cap 500", "running")
	s.See("dealt with")
	s.Press("k", "enter")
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

func TestTheInboxCanBeEmptiedUntilSomethingNewHappens(t *testing.T) {
	s := open(t)
	s.Press("d", "d")
	s.See("Nothing needs you. You have dismissed 2 items.", "h show dismissed")
	s.Wait(24 * time.Minute)
	s.Emit("capped", "usage 52 50")
	s.See("Nothing needs you")
	s.Emit("capped", "cap 60", "running", "usage 61 60", "idle budget_reached")
	s.See("Inbox: 1 item · 1 dismissed", "!make")
	s.Press("h", "G")
	s.See("dismissed · bash: make", "d restore")
	s.Press("d")
	s.See("Inbox: 2 items", "!dismissed")
	s.WantSent()
}

func TestARunOfTypingDismissesNothing(t *testing.T) {
	for _, word := range []string{"oddX", "do", "zoo", "XML"} {
		s := open(t)
		s.Type(word, 80*time.Millisecond)
		s.See("Inbox: 2 items", "!dismissed", "!snoozed")
	}
}

func TestEveryKindOfItemHasItsPlaceAndFailuresGoTogether(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Width: 110, Height: 12})
	s.Emit("broke", "running", "error billing_error terminal no credit", "idle retries_exhausted")
	s.Emit("loops", "running", "call a bash allow make", `result a no {"is_error":true}`, "call b bash allow make", `result b no {"is_error":true}`,
		"call c bash allow make", `result c no {"is_error":true}`)
	queued := *s.Emit("queued", "message go")
	queued.Workers.Known = true
	s.Put(&queued)
	s.Emit("waits", append([]string{"says a", "says b", "says c", "says d", "says e"}, screentest.Asks("c1", "make")...)...)
	run := model.FailedRun{Source: "test", ID: "drun_1", Deployment: "depl_nightly", At: s.Now(), Error: "the vault is archived", Earlier: 2}
	s.Apply(model.Update{Sources: []model.Health{{Name: "test", Listed: true}}, FailedRuns: []model.FailedRun{run}})
	s.Open(inbox.Open, screen.Go{})
	s.Golden("kinds")
	s.Press("G", "k", "enter")
	s.See("depl_nightly: 3 runs failed to start: the vault is archived")
	s.Press("X")
	s.See("Inbox: 3 items · 2 dismissed", "!depl_nightly", "!dealt with")
}

func TestASessionJoinsOnceItHasBeenQueuedForAMinute(t *testing.T) {
	s := screentest.New(t, screentest.Setup{Width: 140})
	queued := *s.Emit("slow", "message go")
	queued.Since, queued.Workers.Known = s.Now(), true
	s.Put(&queued)
	s.Open(inbox.Open, screen.Go{})
	s.Wait(time.Minute)
	s.See("Nothing needs you")
	s.Wait(time.Second)
	s.See("Inbox: 1 item", "still queued", "no worker is polling")
}
