package config_test

import (
	"path/filepath"
	"testing"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestADeleteDropsItsDraftedAllowsAndLiftsNoDeny(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "drafted-rules.yml"), time.Now()
	allow := rules.Rule{Name: "a", Verdict: model.Allow, Tool: "bash", Command: "sh a", Files: map[string]string{"a": "sha256:00"}, DraftedFrom: "gone"}
	deny, other := rules.Rule{Name: "d", Verdict: model.Deny, Tool: "bash", DraftedFrom: "gone"}, allow
	other.DraftedFrom = "stays"
	for _, r := range []rules.Rule{allow, deny, other} {
		testkit.Must(t, config.SaveDraft(path, r, now))
	}
	denies, err := config.ForgetDrafts(path, []string{"gone"}, now)
	testkit.Must(t, err)
	left, err := config.LoadDrafts(path)
	testkit.Must(t, err)
	if len(denies) != 1 || len(left) != 2 || left[0].Name != "d" || left[1].Files["a"] != "sha256:00" {
		t.Errorf("it told of %+v, and left %+v", denies, left)
	}
}
