package watched

import (
	"errors"
	"testing"

	"blaiseboard/internal/history/eventlog"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestAnAnswerIsRememberedWhileTheEventsAreReadAgain(t *testing.T) {
	s, now := New(&Shared{Store: new(eventlog.Store)}, "s", false, false), wiretest.Epoch
	call, allow := wiretest.Event(1, "call c1 bash ask make"), model.Command{Action: model.ActionAllow, Call: "c1"}
	s.Streamed(call, now)
	_, err := s.BeginAnswer(allow)
	testkit.Must(t, err)
	s.EndAnswer(allow, Accepted, now)

	s.Forget(now)
	testkit.Equal(t, len(s.Row().Waiting), 0)
	s.Streamed(call, now)
	if _, err := s.BeginAnswer(allow); !errors.Is(err, ErrAlreadySent) {
		t.Errorf("a second answer gives %v", err)
	}
}
