package session_test

import (
	"testing"
	"time"

	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/session"
	"blaiseboard/ui/internal/screentest"
)

func openScout(s *screentest.Stage) {
	s.Open(session.Open, screen.Go{Row: s.Emit("s", scoutAtWork...)})
	s.Press("5", "j", "enter")
	s.See("└ scout", "secret.txt")
}

func TestASubAgentShowsNothingBeforeItBegan(t *testing.T) {
	s := screentest.New(t, screentest.Setup{})
	openScout(s)
	log := wiretest.Log(scoutAtWork...)
	s.SetLog("s", log[:1])
	s.See("!secret.txt")
	s.Wait(screentest.Pause)
	s.SetLog("s", log)
	s.See("secret.txt")
}

// scanCounter is a source that counts the reads of a log's first event, which only a scan of the whole log repeats.
type scanCounter struct {
	*screentest.Stage
	scans int
}

type countedLog struct {
	model.Log
	scans *int
}

func (c *scanCounter) Log(key model.SessionKey) model.Log {
	return countedLog{c.Stage.Log(key), &c.scans}
}

func (l countedLog) Event(i int) model.Event {
	if i == 0 {
		*l.scans++
	}
	return l.Log.Event(i)
}

func openCountedScout(t *testing.T) *scanCounter {
	source := &scanCounter{}
	source.Stage = screentest.New(t, screentest.Setup{Sources: screen.Sources{Logs: source}})
	openScout(source.Stage)
	source.scans = 0
	return source
}

func TestAClosedSubAgentStartsNoScan(t *testing.T) {
	ways := map[string]func(*scanCounter){
		"back": func(s *scanCounter) { s.Tap("esc") },
		"home": func(s *scanCounter) { s.Do(func() screen.Action { return screen.Home{} }) },
	}
	for way, leave := range ways {
		s := openCountedScout(t)
		s.HoldWork = true
		s.Emit("s", "says one")
		leave(s)
		s.Emit("s", "says two")
		s.Wait(time.Minute)
		s.Release()
		if s.scans != 1 {
			t.Errorf("%s: want only the scan that was under way, got %d", way, s.scans)
		}
	}
}

func TestABurstOfEventsSharesAScan(t *testing.T) {
	s := openCountedScout(t)
	for range 20 {
		s.Emit("s", "says filler thread=t")
	}
	s.Emit("s", "says the last word thread=t")
	s.Wait(2 * time.Second)
	s.See("the last word")
	if s.scans != 2 {
		t.Errorf("want a scan at each end of the burst, got %d", s.scans)
	}
}

func TestASeekBackDoesNotWaitForTheNextScan(t *testing.T) {
	s := screentest.New(t, screentest.Setup{})
	openScout(s)
	s.Emit("s", "says the future thread=t")
	s.See("the future")
	s.SetLog("s", wiretest.Log(scoutAtWork...))
	s.See("secret.txt", "!the future")
}
