package inbox_test

import (
	"testing"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestWhoseTurnNeedsAPersonAndWhen(t *testing.T) {
	hosted := func(*model.Row) {}
	onRunner := func(r *model.Row) { r.Abilities = model.RunnerAbilities() }
	local := func(status model.LocalStatus) func(*model.Row) {
		return func(r *model.Row) { r.Abilities, r.Local = model.LocalAbilities(), &model.Local{Status: status} }
	}
	for name, c := range map[string]struct {
		change func(*model.Row)
		scope  inbox.TurnScope
		after  time.Duration
		items  int
	}{
		"a terminal, too soon":     {local(model.LocalIdle), "", 29 * time.Second, 0},
		"a terminal":               {local(model.LocalIdle), "", 30 * time.Second, 1},
		"a terminal, days later":   {local(model.LocalIdle), "", 72 * time.Hour, 1},
		"a terminal that is gone":  {local(model.LocalGone), inbox.AllTurns, time.Minute, 0},
		"a terminal that was quit": {func(r *model.Row) { local(model.LocalIdle)(r); r.Local.Detached = true }, "", time.Minute, 0},
		"turned off":               {local(model.LocalIdle), inbox.NoTurns, time.Minute, 0},
		"a runner":                 {onRunner, inbox.CodingTurns, time.Minute, 1},
		"a runner, a day later":    {onRunner, "", 24 * time.Hour, 0},
		"a runner that is stale":   {func(r *model.Row) { onRunner(r); r.Link.State = model.Stale }, "", time.Minute, 0},
		"interrupted":              {func(r *model.Row) { onRunner(r); r.State = model.Interrupted }, "", time.Minute, 0},
		"read":                     {func(r *model.Row) { onRunner(r); r.Title = "read" }, "", time.Minute, 0},
		"hosted":                   {hosted, "", time.Minute, 0},
		"hosted, on request":       {hosted, inbox.AllTurns, time.Minute, 1},
	} {
		row := wiretest.Row("s", "running", "says Shall I merge it?", "idle end_turn")
		c.change(row)
		turns := inbox.NewTurns(c.scope, func(r *model.Row) bool { return r.Title != "read" })
		turns.Apply(model.Update{Rows: []*model.Row{row}})
		turns.Items(nil, row.Since) // A look that comes too soon must not lose it.
		if items := turns.Items(nil, row.Since.Add(c.after)); len(items) != c.items || c.items > 0 && items[0].Text != "Shall I merge it?" {
			t.Errorf("%s: got %+v", name, items)
		}
		turns.Apply(model.Update{Removed: []model.SessionKey{row.Key()}})
		testkit.Equal(t, len(turns.Items(nil, row.Since.Add(c.after))), 0)
	}
}

func TestATurnsTextLeavesOutAWordThatWasCutInTwo(t *testing.T) {
	row := wiretest.Row("s", "running", "idle end_turn")
	row.LastMessage = "…of-a-secret is the key.\n\nShall I?"
	items := inbox.NewTurns(inbox.AllTurns, func(*model.Row) bool { return true }).ItemOf(nil, row, row.Since.Add(time.Minute))
	testkit.Equal(t, items[0].Text, "… is the key. Shall I?")
}
