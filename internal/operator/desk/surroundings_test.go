package desk_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func TestADraftedRuleDoesNotRunAScriptThatWasRewritten(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	runs := func(id string) *model.Row {
		row := asking(id, "sh check.sh")
		row.Abilities, row.Environment.Directory = model.RunnerAbilities(), dir
		return row
	}
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "check.sh"), []byte("true"), 0o600))
	draft, err := rules.Draft(runs("a"), runs("a").Waiting[0], model.Allow, time.Now())
	testkit.Must(t, err)
	if start(t, desk.Options{}).AddRule(draft) == nil {
		t.Error("a desk saved a rule for a script on another machine")
	}

	r := start(t, desk.Options{Sources: []desk.Source{{Name: "test", Local: true}}})
	testkit.Must(t, r.AddRule(draft))
	r.show(runs("a"))
	r.expect(&r.commands, "allow a c by allow bash: sh check.sh:")
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "check.sh"), []byte("false"), 0o600))
	r.show(runs("b"))
	r.expect(&r.alerts, "title of b: needs action: bash: sh check.sh")
	r.expect(&r.commands, "allow a c by allow bash: sh check.sh:")
}

// withLogs is a board that has its sessions' events, by id.
type withLogs struct {
	*rig
	logs map[string]model.Events
}

func (b withLogs) Log(key model.SessionKey) model.Log { return b.logs[key.ID] }

func TestAWrittenRuleDoesNotRunAScriptThatTheLogShowsChanged(t *testing.T) {
	t.Parallel()
	board := withLogs{&rig{t: t, changed: make(chan struct{}, 1)}, map[string]model.Events{
		"a": wiretest.Log(`call w write allow {"input":{"file_path":"/srv/notes.md","content":"check.sh"}}`, "result w"),
		"b": wiretest.Log(`call w write allow {"input":{"file_path":"/srv/check.sh","content":"false"}}`, "result w"),
	}}
	attendant, err := desk.New(desk.Options{
		Rules: []rules.Rule{{Name: "check", Verdict: model.Allow, Tool: "bash", Command: "sh check.sh"}},
		Alert: func(text string) error {
			board.locked(func() { board.alerts = append(board.alerts, text) })
			return nil
		},
	})
	testkit.Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- attendant.Run(ctx, board) }()
	board.show(asking("a", "sh check.sh"), asking("b", "sh check.sh"))
	board.expect(&board.alerts, "title of b: needs action: bash: sh check.sh")
	board.expect(&board.commands, "allow a c by check:")
	stop()
	testkit.Must(t, <-ended)
}

func TestForgettingTakesNotesOutOfACorruptFileToo(t *testing.T) {
	path := marksFile(t)
	const others = `{"notes":{"stays":[{"session":"stays","text":"kept"}],"gone":[{"session":"gone"`
	testkit.Must(t, os.WriteFile(path+".corrupt-1", []byte(others+`,"title":"a \" b","text":"cut sho`), 0o600))
	testkit.Must(t, desk.Forget(path, "", []string{"gone"}, func(string) error { return nil }))
	left, err := os.ReadFile(path + ".corrupt-1")
	testkit.Must(t, err)
	testkit.Equal(t, string(left), others)
}
