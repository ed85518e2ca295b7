package inbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/operator/inbox"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func row(story string) *model.Row { return wiretest.Row("s", strings.Split(story, "; ")...) }

func items(r *model.Row, after time.Duration) []inbox.Item {
	return inbox.Items(nil, r, wiretest.Epoch.Add(after), inbox.DefaultSilence)
}

func TestWhatNeedsAPerson(t *testing.T) {
	const soon, later = time.Second, time.Hour
	for _, c := range []struct {
		story string
		after time.Duration
		want  string
	}{
		{"call a bash ask x; call b bash ask y; idle requires_action a b", soon, "[call call]"},
		{"custom a find; idle requires_action a", soon, "[]"},
		{"custom a find; idle requires_action a", 11 * time.Second, "[call]"},
		{"idle budget_reached", soon, "[cap]"},
		{"idle retries_exhausted", soon, "[failure]"},
		{"idle refusal", soon, "[failure]"},
		{"error x terminal broke; terminated", soon, "[terminated]"},
		{"idle end_turn; terminated", later, "[]"},
		{"idle end_turn", later, "[]"},
		{"running", soon, "[]"},
		{"running; error billing_error exhausted broke", soon, "[]"},
		{"running; error billing_error exhausted broke", 11 * time.Second, "[failure]"},
		{"running", later, "[silent]"},
	} {
		var kinds []inbox.Kind
		for _, item := range items(row(c.story), c.after) {
			kinds = append(kinds, item.Kind)
		}
		if fmt.Sprint(kinds) != c.want || len(kinds) > 0 && !inbox.Concerns(row(c.story)) {
			t.Errorf("%s, after %v: got %v, want %s", c.story, c.after, kinds, c.want)
		}
	}
}

func TestWhatProvesNothingIsNoItem(t *testing.T) {
	stale, writing, sent := row("running"), row("running"), row("call a bash ask x; idle requires_action a")
	stale.Link.State, writing.Preview, sent.Sent = model.Stale, "half a", []string{"a"}
	for _, r := range []*model.Row{stale, writing, sent} {
		if got := items(r, time.Hour); len(got) > 0 {
			t.Errorf("got %+v", got)
		}
	}
}

func TestIDIsTheSameForAsLongAsTheSameThingWaits(t *testing.T) {
	id := func(story string) string { return items(row(story), time.Hour)[0].ID }
	if id("call a bash ask x; idle requires_action a") != id("thinking; call a bash ask x; idle requires_action a; idle requires_action a") ||
		id("error x terminal broke; terminated") != id("error x terminal broke; thinking; terminated") {
		t.Error("one wait has two ids")
	}
	if id("idle budget_reached") == id("idle budget_reached; cap 900; running; idle budget_reached") {
		t.Error("two stops share an id")
	}
}

func TestCallsComeFirstAndARepeatIsFlagged(t *testing.T) {
	all := items(row("call a bash ask rm x; idle requires_action a; confirm a deny; call z bash ask rm x; call b bash ask ls; idle requires_action z b"), 0)
	all = append(all, items(row("idle budget_reached"), 0)...)
	inbox.Sort(all)
	if all[2].Kind != inbox.Cap || all[0].Call.ID != "z" || !all[0].Call.DeniedBefore || all[1].Call.DeniedBefore {
		t.Errorf("got %+v", all)
	}
}
