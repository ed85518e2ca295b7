package policy

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// finished returns a live row of a finished session, after a change.
func finished(change func(*model.Row)) *model.Row {
	row := wiretest.Row("s", "running", "idle end_turn")
	change(row)
	return row
}

func in(state model.State) *model.Row { return finished(func(r *model.Row) { r.State = state }) }

func TestAPauseIsOfferedWhereItMightStopAnythingAndWarnsWhereItMightVoidACall(t *testing.T) {
	const mayVoid = "may void a waiting call"
	for name, tt := range map[string]struct {
		row            *model.Row
		offered        bool
		warning, after string
	}{
		"finished":            {in(model.Finished), false, "", ""},
		"running":             {in(model.Running), true, "", "went on running"},
		"unknown":             {in(model.Unknown), true, "", ""},
		"waiting":             {waiting(), true, "voids 1 waiting call", "still waits on a call"},
		"waiting on unread":   {in(model.NeedsAction), true, mayVoid, "still waits on a call"},
		"unread":              {finished(func(r *model.Row) { r.Unread = true }), false, mayVoid, ""},
		"stale":               {finished(func(r *model.Row) { r.Link.State = model.Stale }), true, mayVoid, ""},
		"with an environment": {finished(func(r *model.Row) { r.Environment.State = model.EnvironmentActive }), true, "", ""},
		"ended, though stale": {finished(func(r *model.Row) { r.State, r.Link.State = model.Terminated, model.Stale }), false, mayVoid, ""},
	} {
		says := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		warning, after := Warning(model.Command{Action: model.ActionPause}, tt.row), AfterPause(tt.row)
		if CanPause(tt.row) != tt.offered || !says(warning, tt.warning) || !says(after, tt.after) {
			t.Errorf("%s: offered %v, with the warning %q, and afterwards %q", name, CanPause(tt.row), warning, after)
		}
	}
	testkit.Equal(t, []bool{CallsNotRead(in(model.NeedsAction)), CallsNotRead(waiting())}, []bool{true, false})
}

func TestAMessageWaitsForEveryKindOfOpenCall(t *testing.T) {
	runsOn := waiting()
	runsOn.State = model.Running
	wantRefusal(t, "a call in a running session", Check(model.ActionSend, runsOn), "waits for an answer")
	wantRefusal(t, "a call that is not read yet", Check(model.ActionSend, in(model.NeedsAction)), "waits for an answer")
	wantRefusal(t, "no call", Check(model.ActionSend, in(model.Finished)), "")
}

func TestAnEndNamesTheWorkThatItCutsOff(t *testing.T) {
	row := in(model.Running)
	testkit.Equal(t, Warning(model.Command{Action: model.ActionEnd}, row), "It cannot be resumed. Its history stays.")
	row.QueuedMessages, row.OpenRuns = 1, 1
	testkit.Equal(t, WorkLeftOpen(row), []string{"That drops 1 queued message.", "It has 1 workflow run open, which that may end for good."})
	row.NextMessage, row.Background = "and then deploy", []model.BackgroundCommand{{Command: "npm run dev"}}
	warning := Warning(model.Command{Action: model.ActionEnd}, row)
	testkit.Contains(t, warning, "queued message: “and then deploy”.")
	testkit.Contains(t, warning, "in the background: npm run dev.")
	row.State = model.Terminated
	testkit.Equal(t, len(WorkLeftOpen(row)), 0)
}

func TestWhatAnotherEndWouldMend(t *testing.T) {
	failed, stranded := []model.Plug{{Failure: "busy"}}, []model.Plug{{Failure: "gone", Stranded: true}}
	for name, tt := range map[string]struct {
		state       model.State
		environment model.Environment
		want        Mend
	}{
		"a clean end":            {model.Terminated, model.Environment{}, NothingToMend},
		"no end":                 {model.Finished, model.Environment{Plugs: failed}, NothingToMend},
		"a failed teardown":      {model.Terminated, model.Environment{Plugs: failed}, Retry},
		"with nowhere to run":    {model.Terminated, model.Environment{Plugs: stranded}, GiveUp},
		"a teardown that is run": {model.Terminated, model.Environment{Plugs: failed, Ending: true}, GiveUp},
	} {
		row := finished(func(r *model.Row) { r.State, r.Environment = tt.state, tt.environment })
		if got := MendFor(row); got != tt.want {
			t.Errorf("%s: got %d, want %d", name, got, tt.want)
		}
	}
}

func TestTheLossesOfAnEndComeFirst(t *testing.T) {
	ending := model.Ending{Removes: []string{"a", "b"}, Keeps: []string{"c"}, Unknown: []string{"d"}, AgentKeeps: "e"}
	want := []string{"It removes a; b.", "What else goes is not known: d.", "It keeps c.", "The agent keeps e."}
	testkit.Equal(t, Consequences(model.ActionDelete, ending), want)
	testkit.Equal(t, Consequences(model.ActionEnd, ending), want[:3])
	testkit.Equal(t, len(Consequences(model.ActionDelete, model.Ending{})), 0)
}

func TestARunnerIsAskedWhatAnEndRemovesWhereItMayHoldAnEnvironment(t *testing.T) {
	for name, change := range map[string]func(*model.Row){
		"with a plug": func(r *model.Row) { r.Environment.Plugs = []model.Plug{{Name: "docker"}} },
		"at work":     func(r *model.Row) { r.State = model.Running },
		"stale":       func(r *model.Row) { r.Link.State = model.Stale },
		"":            func(*model.Row) {},
	} {
		hosted, onRunner := finished(change), finished(change)
		onRunner.Abilities = model.RunnerAbilities()
		if HoldsEnvironment(hosted) || HoldsEnvironment(onRunner) != (name != "") {
			t.Errorf("%q: hosted %v, on a runner %v", name, HoldsEnvironment(hosted), HoldsEnvironment(onRunner))
		}
	}
}

func TestOnlyACapThatIsKnownToBeMissingCannotBeChanged(t *testing.T) {
	wantRefusal(t, "a cap", Check(model.ActionBudget, wiretest.Row("s", "cap 100")), "")
	wantRefusal(t, "an unknown cap", Check(model.ActionBudget, wiretest.Row("s", "running")), "")
	wantRefusal(t, "a pause with no cap", Check(model.ActionPause, wiretest.Row("s", "cap none")), "")
}
