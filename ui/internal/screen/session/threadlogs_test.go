package session_test

import (
	"testing"

	"blaiseboard/internal/testkit/wiretest"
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
