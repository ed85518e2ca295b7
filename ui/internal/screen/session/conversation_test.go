package session_test

import (
	"fmt"
	"strings"
	"testing"

	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/session"
	"blaiseboard/ui/internal/screentest"
)

func search(s *screentest.Stage, query string) {
	s.Burst("/" + query)
	s.Press("enter")
}

func TestSearchFindsEveryKindOfNote(t *testing.T) {
	for _, kind := range []model.Type{
		model.SystemMessage, model.UserInterrupt, model.ThreadCompacted, model.RunCreated, model.RunEnded, model.Unreadable, model.Gap,
		model.SessionError, model.RunError, model.GoalGraded, model.RunnerNotice,
	} {
		t.Run(string(kind), func(t *testing.T) {
			s := openAt(t, screen.Go{}, string(kind))
			firstWordAfterSign := strings.Fields(lineAtCursor(s))[1]
			search(s, firstWordAfterSign)
			s.See("match 1 of")
		})
	}
}

func TestSearchFindsTheMessagesOnShowWhateverTheirThread(t *testing.T) {
	s := openAt(t, screen.Go{},
		"running", "thread-running thread=main", `session.thread_created thread=t {"agent_name":"scout"}`,
		"says our needle thread=main", "message a needle for the scout thread=t", "says a hidden needle thread=t")
	s.See("our needle", "a needle for the scout", "!hidden")
	search(s, "needle")
	s.See("match 2 of 2")
}

// openLong opens a log that is too long to digest on the loop, and returns it.
func openLong(t *testing.T) (*screentest.Stage, model.Events) {
	var lines []string
	for turn := range 600 {
		lines = append(lines, "running", fmt.Sprintf("message turn-%d.", turn),
			fmt.Sprintf("call c%d bash allow turn-%d.", turn, turn), fmt.Sprintf("result c%d", turn), "idle end_turn")
	}
	s, log := screentest.New(t, screentest.Setup{}), wiretest.Log(lines...)
	s.Open(session.Open, screen.Go{Row: s.SetLog("s", log)})
	return s, log
}

func lineAtCursor(s *screentest.Stage) string {
	_, rest, _ := strings.Cut(s.Frame(), "▸")
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

func TestTheCursorKeepsItsPlaceWhileALongLogIsReadAgain(t *testing.T) {
	for _, tab := range []string{"1", "3"} {
		s, log := openLong(t)
		s.Press(tab, "g")
		s.Burst("jjjjjjj") // To an early call, in either tab.
		before := lineAtCursor(s)
		s.HoldWork = true
		s.SetLog("s", log[:len(log)-1])
		s.See("only its end")
		s.SetLog("s", log[:len(log)-2])
		s.Release()
		if after := lineAtCursor(s); after != before || !strings.Contains(after, "turn-") {
			t.Errorf("tab %s: the cursor went from %q to %q", tab, before, after)
		}
	}
}

func TestAMoveInTheEndOfALongLogCounts(t *testing.T) {
	for _, tab := range []string{"1", "3"} {
		s, log := openLong(t)
		s.Press(tab, "g")
		s.HoldWork = true
		s.SetLog("s", log[:len(log)-5])
		s.Press("j", "j")
		before := lineAtCursor(s)
		s.Release()
		if after := lineAtCursor(s); after != before {
			t.Errorf("tab %s: the cursor went from %q to %q", tab, before, after)
		}
	}
}

func TestNoFailureIsClaimedOnlyOfAWholeLog(t *testing.T) {
	for _, tab := range []string{"1", "3"} {
		s, log := openLong(t)
		s.Press(tab)
		s.HoldWork = true
		row := *s.SetLog("s", log[:len(log)-1])
		s.Press("f")
		s.See("has failed in the part read so far")
		s.Release()
		s.Press("f")
		s.See("has failed", "!so far")

		row.Unread = true
		s.Put(&row)
		s.Press("f")
		s.See("has failed in the part read so far")
	}
}
