package claude

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"blaiseboard/internal/testkit"
)

func tree(t *testing.T, dir string) (paths []string) {
	testkit.Must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}

func TestDisconnectUndoesConnectAndKeepsAFolderForRunningSessions(t *testing.T) {
	r := newRig(t)
	r.write("skills/mine/SKILL.md", "mine")
	before := tree(t, r.home)
	testkit.Must(t, r.Disconnect())
	for range 2 {
		testkit.Must(t, r.Connect())
	}
	health := r.Examine(t.Context())
	testkit.Equal(t, []any{health.Home, health.Version, health.Connected, len(health.Off)}, []any{r.home, "2.1.0", true, 0})

	testkit.Must(t, r.Disconnect())
	testkit.Equal(t, tree(t, r.dir()), []string{"."})
	testkit.Equal(t, tree(t, r.state), []string{"."})
	testkit.Equal(t, r.Examine(t.Context()).Connected, false)
	r.says(fields{"procStart": "1", "startedAt": 1})
	testkit.Must(t, r.Disconnect())
	testkit.Equal(t, tree(t, r.home), before)
}

func TestAFolderThatIsNotOursIsLeftAlone(t *testing.T) {
	r := newRig(t)
	theirs := r.write("skills/blaiseboard/hooks/hooks.json", "theirs")
	testkit.Contains(t, fmt.Sprint(r.Connect()), "not ours")
	testkit.Must(t, r.Disconnect())
	testkit.Equal(t, testkit.Read(t, theirs), "theirs")
	testkit.Must(t, os.Rename(theirs, filepath.Join(r.dir(), ".DS_Store")))
	testkit.Must(t, r.Connect())
	testkit.Contains(t, fmt.Sprint(New(Config{Home: filepath.Join(r.home, "none"), State: r.state}).Connect()), "run Claude Code once")
}

func TestTheHookOutlastsItsProgramTakesAnUpgradeAndIsSilentWhenGone(t *testing.T) {
	r := connected(t)
	r.says(nil)
	testkit.Must(t, os.Remove(r.config.Program))
	r.renewProgram()
	printed := r.asks(nil)
	wait := r.waits(1)[0]

	testkit.Must(t, os.WriteFile(r.config.Program, []byte("#!/bin/sh\necho upgraded; echo crash >&2; exit 2"), 0o700))
	testkit.Must(t, os.Chtimes(r.config.Program, time.Time{}, time.Now().Add(time.Second)))
	r.renewProgram()
	testkit.Equal(t, r.asks(nil)(), "upgraded\n")
	testkit.Must(t, r.answer(wait, allow))
	testkit.Equal(t, decisionIn(printed()), `{"behavior":"allow"}`)

	testkit.Must(t, os.Remove(r.folder.Program()))
	testkit.Equal(t, r.asks(nil)(), "")
	testkit.Contains(t, r.live()[0].NoAnswer, "program is gone")
}

func TestExamineNamesEachSettingThatTurnsTheHookOff(t *testing.T) {
	r := connected(t)
	r.write("settings.json", `{"disableAllHooks": true, "enabledPlugins": {"blaiseboard@skills-dir": false, "other@x": false}}`)
	r.config.Managed = r.write("managed.json", `{"allowManagedHooksOnly": true, "disableAllHooks": false}`)
	local := r.write("project/.claude/settings.local.json", `{"disableAllHooks": true}`)
	r.says(fields{"cwd": filepath.Join(r.home, "project")})
	off := r.Examine(t.Context()).Off
	testkit.Equal(t, len(off), 4)
	testkit.Contains(t, fmt.Sprint(off), "allowManagedHooksOnly in "+r.config.Managed, "disableAllHooks in "+local, "enabledPlugins")
	testkit.Contains(t, r.live()[0].NoAnswer, "disableAllHooks")

	elsewhere := New(Config{Home: r.home, State: t.TempDir()}).Examine(t.Context())
	testkit.Equal(t, elsewhere.Connected, false)
	testkit.Contains(t, fmt.Sprint(elsewhere.Off), "another state directory")
}

func TestWithNoSessionTheVersionIsThatOfTheLastLog(t *testing.T) {
	r := newRig(t)
	testkit.Must(t, os.Remove(filepath.Join(r.home, r.sessionFile())))
	r.write("projects/p/a.jsonl", `{"type":"mode"}`+"\n"+`{"type":"user","version":"3.0.1"}`+"\n")
	testkit.Equal(t, r.Examine(t.Context()).Version, "3.0.1")
}
