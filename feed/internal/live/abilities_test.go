package live

import (
	"errors"
	"testing"

	"blaiseboard/internal/operator/policy"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestWhatASourceStatesItCannotDoIsRefusedWithItsReason(t *testing.T) {
	t.Parallel()
	reason, conn := errors.New("answer in its terminal"), newInProcess(0, waits...)
	board := watch(t, "", func(o *Options) {
		o.Sources[0].Conn, o.Sources[0].Abilities = conn, model.Abilities{}.Without(reason, model.Answer, model.Create)
	})
	row := board.is("local", model.NeedsAction)
	for _, action := range []model.Action{model.ActionAllow, model.ActionDeny, model.ActionNew} {
		_, err := board.Do(t.Context(), model.Command{Action: action, Session: row.Key(), Call: "c1", Text: "Go."})
		testkit.Equal(t, []bool{errors.Is(err, reason), errors.Is(policy.Check(action, row), reason)}, []bool{true, true})
	}
	testkit.Must(t, policy.Check(model.ActionPause, row))
}
