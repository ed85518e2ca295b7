package outside

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"blaiseboard/internal/runner/lifecycle"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/internal/runner/plug/host"
)

func TestOnlyAPlugThatOptsInIsAsked(t *testing.T) {
	dir := t.TempDir()
	script := `#!/bin/sh
case $1 in
start) echo '{"answers": ["inspect", "foretell"]}' ;;
inspect) echo "{\"condition\": \"$FOUND\", \"note\": \"the disk is gone\"}" ;;
foretell) echo '{"removes": ["the disk"], "keeps": ["its backup"]}' ;;
esac`
	if err := os.WriteFile(filepath.Join(dir, Prefix+"disk"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	disk := Plug{Name: "disk"}
	call := plug.Call{Place: plug.Place{Machine: host.Machine{}, Env: map[string]string{"FOUND": "lost"}}}
	if _, err := disk.Inspect(t.Context(), call); !errors.Is(err, plug.ErrNoHook) {
		t.Fatalf("a plug that did not opt in was asked: %v", err)
	}
	start := call
	start.Hook = lifecycle.Start
	var err error
	if call.Effect, err = disk.Run(t.Context(), start); err != nil {
		t.Fatal(err)
	}
	if found, err := disk.Inspect(t.Context(), call); err != nil || found != (plug.Finding{Condition: plug.Lost, Note: "the disk is gone"}) {
		t.Errorf("found %+v, %v", found, err)
	}
	if ending, err := disk.Foretell(t.Context(), call); err != nil || !slices.Equal(slices.Concat(ending.Removes, ending.Keeps), []string{"the disk", "its backup"}) {
		t.Errorf("foretold %+v, %v", ending, err)
	}
	call.Place.Env["FOUND"] = "missing"
	if _, err := disk.Inspect(t.Context(), call); err == nil || !strings.Contains(err.Error(), `not "missing"`) {
		t.Errorf("an unknown condition gave %v", err)
	}
}
