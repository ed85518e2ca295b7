package session_test

import (
	"strings"
	"testing"

	"blaiseboard/model"
	"blaiseboard/ui/internal/screen"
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
			_, atCursor, _ := strings.Cut(s.Frame(), "▸")
			firstWordAfterSign := strings.Fields(atCursor)[1]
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
