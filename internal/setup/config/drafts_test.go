package config_test

import (
	"path/filepath"
	"reflect"
	"testing"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func rowOf(source string, id model.SourceID) *model.Row {
	return &model.Row{Source: source, SourceID: id, Summary: model.Summary{ID: "s", Agent: "coder"}}
}

func verdictOn(all []rules.Rule, row *model.Row, tool, input string) model.Verdict {
	rule, _ := rules.Compile(all...).Decide(row, model.Call{Tool: tool, Input: input}, wiretest.Epoch)
	return rule.Verdict
}

func TestDraftsOfVersionOneKeepTheirMeaningInFormsThatAreNowRefused(t *testing.T) {
	paths := config.FindPaths(testkit.Write(t, "config.yml", ""))
	paths.Drafts = testkit.Write(t, "drafted-rules.yml", testkit.Read(t, "testdata/drafts-v1.yml"))
	for _, count := range []int{4, 5} {
		cfg, err := paths.Load()
		testkit.Must(t, err)
		testkit.Equal(t, len(cfg.Drafts), count)
		app := rowOf("app", "")
		testkit.Equal(t, verdictOn(cfg.Drafts, app, "bash", `{"command":"make test"}`), model.Allow)
		testkit.Equal(t, verdictOn(cfg.Drafts, app, "write", `{"file_path":"!important.txt"}`), model.Deny)
		testkit.Equal(t, verdictOn(cfg.Drafts, app, "write", `{"file_path":"other.txt"}`), "")

		// A deny that cannot be understood any more lets no allow past it.
		allowLs := rules.Rule{Verdict: model.Allow, Tool: "bash", Command: "ls"}
		testkit.Equal(t, verdictOn(append(cfg.Drafts, allowLs), rowOf("other", ""), "bash", `{"command":"ls"}`), "")
		testkit.Must(t, config.SaveDraft(paths.Drafts, rules.Rule{Name: "new", Verdict: model.Deny, Tool: "x"}, wiretest.Epoch))
	}
	if _, err := config.Load("testdata/drafts-v1.yml", true); err == nil {
		t.Error("the config file takes those forms too")
	}
}

func TestFrozenDraftsOfVersionTwoGoByTheSourcesIdentity(t *testing.T) {
	const frozen, staging, input = "testdata/drafts-v2.yml", "runner-0123456789abcdef", `{"command":"make test"}`
	drafts, err := config.LoadDrafts(frozen)
	testkit.Must(t, err)
	testkit.Equal(t, verdictOn(drafts, rowOf("app-2", staging), "bash", input), model.Allow)
	testkit.Equal(t, verdictOn(drafts, rowOf("app", model.RunnerID("production")), "bash", input), "")

	path := filepath.Join(t.TempDir(), "drafted-rules.yml")
	testkit.Must(t, config.SaveDraft(path, drafts[0], wiretest.Epoch))
	if again, err := config.LoadDrafts(path); err != nil || !reflect.DeepEqual(again, drafts) {
		t.Errorf("got %+v, %v", again, err)
	}
}
