package policy

import (
	"errors"
	"strings"
	"testing"

	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func waiting() *model.Row {
	return wiretest.Row("s", "call c1 bash ask make", "idle requires_action c1")
}

func TestWhatThePlatformWouldRefuse(t *testing.T) {
	async, onRunner := waiting(), wiretest.Row("s", "cap none")
	async.AsyncTools, onRunner.Abilities = true, model.RunnerAbilities()
	for name, tt := range map[string]struct {
		action model.Action
		row    *model.Row
		want   error
	}{
		"a message while a call waits": {model.ActionSend, waiting(), ErrCallWaits},
		"the same with async tools":    {model.ActionSend, async, nil},
		"a message at the cap":         {model.ActionSend, wiretest.Row("s", "idle budget_reached"), ErrAtCap},
		"a pause after the end":        {model.ActionPause, wiretest.Row("s", "terminated"), ErrEnded},
		"a delete after the end":       {model.ActionDelete, wiretest.Row("s", "terminated"), nil},
		"a cap where there was none":   {model.ActionBudget, wiretest.Row("s", "cap none"), model.Abilities{}.WhyNot(model.AddCap)},
		"the same on our runner":       {model.ActionBudget, onRunner, nil},
	} {
		if got := Check(tt.action, tt.row); !errors.Is(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestWhatCannotBeUndoneIsWarnedOf(t *testing.T) {
	for want, cmd := range map[string]model.Command{
		"voids 1 waiting call": {Action: model.ActionPause},
		"output files":         {Action: model.ActionDelete},
		"for good":             {Action: model.ActionBudget, Cap: model.Cap{Known: true}},
	} {
		if got := Warning(cmd, waiting()); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", cmd.Action, got, want)
		}
	}
	raise := model.Command{Action: model.ActionBudget, Cap: model.Cap{Known: true, Set: true, Cents: 500}}
	if got := Warning(raise, waiting()) + Warning(model.Command{Action: model.ActionPause}, wiretest.Row("s", "running")); got != "" {
		t.Errorf("a harmless command warns: %q", got)
	}
}
