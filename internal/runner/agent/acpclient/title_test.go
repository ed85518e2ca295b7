package acpclient_test

import (
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestACallWithOnlyATitleHasNoCommandAndMakesNoRule(t *testing.T) {
	t.Parallel()
	const titled = `"title":"Bash","content":[{"type":"content","content":{"type":"text","text":"rm -rf x"}}]`
	request := strings.Replace(asks("ls", once), `"rawInput":{"command":"ls"}`, titled, 1)
	r := scripted(t, 0, begun+request+answered+stops("end_turn"))
	row := &model.Row{Summary: r.Say("hello", model.NeedsAction)}
	testkit.Equal(t, row.Waiting[0].Input, `{"title":"Bash","description":"rm -rf x"}`)
	if rule, err := rules.Draft(row, row.Waiting[0], model.Allow, time.Now()); err == nil {
		t.Errorf("drafted %+v", rule)
	}
}
