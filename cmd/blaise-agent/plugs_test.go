package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// miseStandIn behaves as mise is documented to. The real one is not packaged for every machine that runs these tests.
const miseStandIn = `
[ "$1" = trust ] && { echo "${2:-$PWD/../mise.toml}" >>.trusted; exit; }
[ ! -e mise.toml ] || grep -qsx "$PWD/mise.toml" .trusted || { echo "mise ERROR Config files are not trusted" >&2; exit 1; }
# An install trusts every config that it loads, and it looks upwards as far as its ceiling.
[ "$1" != install ] || [ ! -e ../mise.toml ] || [ "$MISE_CEILING_PATHS" = "$(cd .. && pwd -P)" ] || echo ../mise.toml >>.trusted
case "$*" in
"install --yes") mkdir -p tools && printf '#!/bin/sh\necho 22.1\n' >tools/node && chmod +x tools/node ;;
"env --json") printf '{"PATH": "%s/tools:%s", "NODE_ENV": "test"}\n' "$PWD" "$PATH" ;;
*) exit 2 ;;
esac`

const miseSetup = `
  - use: blaise:mise
  - {use: blaise:shell, with: {start: 'echo "$(node) $NODE_ENV"', resume: 'echo "$(node) again"'}}`

func TestMiseGivesItsToolsToWhatFollows(t *testing.T) {
	p := project(t, "version: 1\nsetup:"+miseSetup)
	p.Script("mise", "echo 'no such tool: nod' >&2; exit 1")
	in := p.Listen()
	s := in.New(0)
	testkit.Contains(t, s.Say("hello", model.Failed).Reason, "blaise:mise failed to start", "no such tool")
	p.Script("mise", miseStandIn)
	p.Write("mise.toml", "")
	p.Write("../mise.toml", "")
	s.Say("hello", model.Finished)
	testkit.Equal(t, p.Read(".trusted"), p.Dir+"/mise.toml\n")
	testkit.Equal(t, s.Last(model.RunnerHook), "22.1 test\n")

	in.Signal(syscall.SIGTERM)
	s = p.Listen().Session(s.ID)
	s.Say("hello", model.Finished)
	testkit.Equal(t, s.Last(model.RunnerHook), "22.1 again\n")
}

func TestAnOutsidePlugHasTheSamePowers(t *testing.T) {
	p := project(t, "version: 1\nsetup:\n  - {use: blaise:mine, with: {size: 2}}"+loggingHooks)
	p.Script("blaise-plug-mine", `
cat >>requests; echo "doing $1" >&2; mkdir -p inner
[ "$1" != start ] || printf '{"dir":"%s/inner","env":{"A":"1"},"wrap":["env","B=2"],"detail":"box 7","state":{"box":7}}' "$PWD"`)
	s := p.Listen("--agent", `echo "$A$B" >seen; exec blaise-agent scripted-agent`).New(0)
	testkit.Equal(t, s.Say("hello", model.Finished).Environment.Plugs[0], model.Plug{Name: "blaise:mine", Detail: "box 7"})
	testkit.Equal(t, s.Texts(model.RunnerHook)[0], "doing start\n")
	s.Post("/archive", nil)
	testkit.Equal(t, p.Read("inner/seen")+p.Read("inner/lifecycle.log"), "12\nstart\npause false\nteardown closed\n")
	testkit.Equal(t, strings.ReplaceAll(p.Read("requests"), s.ID, "ID"), `{"version":1,"hook":"start","session_id":"ID","with":{"size":2},"state":null}
{"version":1,"hook":"pause","session_id":"ID","may_resume":false,"with":{"size":2},"state":{"box":7}}
{"version":1,"hook":"teardown","session_id":"ID","end_reason":"closed","with":{"size":2},"state":{"box":7}}
`)
}

func TestASecretInAPlugsAnswerIsMasked(t *testing.T) {
	p := project(t, "version: 1\nenv: [SECRET]\nsetup: [{use: blaise:mine}]")
	p.Env = append(p.Env, "SECRET=top\"hidden\nsecond line")
	for field, state := range map[string]model.State{"detail": model.Finished, "dir": model.Failed} {
		p.Script("blaise-plug-mine", `printf %s '{"`+field+`": "top\"hidden\nsecond line"}'`)
		s := p.Listen("--state", t.TempDir()).New(0)
		s.Say("hello", state)
		testkit.Contains(t, s.Log(), "[secret]")
		testkit.Equal(t, strings.Contains(s.Log(), "hidden"), false)
	}
}

func TestTheWorktreePlugKeepsSessionsApartAndLosesNoWork(t *testing.T) {
	p := project(t, "version: 1\nsetup: [{use: blaise:worktree}]")
	testkit.Binary(t, "blaiseboard/examples/blaise-plug-worktree")
	p.Run(0, "sh", "-ec", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first")
	in := p.Listen("--agent", `pwd >"$HOME/$BLAISE_SESSION_ID"; exec blaise-agent scripted-agent`)
	clean, dirty := in.New(0), in.New(0)
	dirs := map[string]string{}
	for _, s := range []rt.Session{clean, dirty} {
		testkit.Equal(t, s.Say("hello", model.Finished).Environment.Plugs[0].Detail, "branch blaise/"+s.ID)
		dirs[s.ID] = filepath.Join(p.Dir+".worktrees", s.ID)
		testkit.Equal(t, p.Read("../home/"+s.ID), dirs[s.ID]+"\n")
	}
	testkit.Must(t, os.WriteFile(filepath.Join(dirs[dirty.ID], "work.txt"), nil, 0o600))
	clean.Do(http.MethodDelete, clean.Path, nil)
	dirty.Post("/archive", nil)
	testkit.Contains(t, dirty.Last(model.RunnerHook), "uncommitted work is left in "+dirs[dirty.ID])
	testkit.Equal(t, dirty.Summary().Reason, "archived: uncommitted work is left in "+dirs[dirty.ID])
	left, _ := filepath.Glob(p.Dir + ".worktrees/*")
	testkit.Equal(t, left, []string{dirs[dirty.ID]})
	testkit.Contains(t, p.Run(0, "git", "branch"), clean.ID, dirty.ID)
}

func TestMiseTrustsNothingInAProjectWithNoConfig(t *testing.T) {
	p := project(t, "setup: [{use: blaise:mise}]")
	p.Script("mise", miseStandIn)
	p.Write("../mise.toml", "")
	p.Listen().New(0).Say("hello", model.Finished)
	testkit.Equal(t, p.Read(".trusted"), "")
}

// withGit copies this machine's git, and the libraries that it needs, into an image.
const withGit = `cp "$(command -v git)" bin/git; for lib in $(ldd bin/git | grep -o '/[^ ]*'); do mkdir -p ".${lib%/*}"; cp "$lib" ".$lib"; done`

func TestGitWorksInAContainerOnAWorktree(t *testing.T) {
	t.Parallel()
	for name, inputs := range map[string]string{"with a volume": "volume: .,", "with none": ""} {
		t.Run(name, func(t *testing.T) {
			p := project(t, `
setup:
  - use: blaise:worktree
  - {use: blaise:docker, with: {image: "`+rt.Image(t, withGit)+`", `+inputs+` mounts: ["../../home/bin:/tools:ro", "../../home:/cache"]}}
  - use: blaise:shell
    with:
      start: |
        echo made >made.txt; git add made.txt; git commit -qm inside; git worktree prune
        touch /cache/shared
        if touch /tools/x || git config core.pager evil; then exit 1; fi`)
			testkit.Binary(t, "blaiseboard/examples/blaise-plug-worktree")
			p.Run(0, "sh", "-ec", "git config --global user.name test; git config --global user.email test@example.com; git init -q; git add .; git commit -qm first")
			s := p.Listen().New(0)
			t.Cleanup(func() { _ = exec.Command("docker", "rm", "--force", "blaise-"+s.ID).Run() })
			s.Say("hello", model.Finished)
			s.Post("/archive", nil)
			s.Until("it ends", func(sum model.Summary) bool { return sum.Environment.State == model.EnvironmentEnded })
			testkit.Equal(t, p.Run(0, "git", "log", "--format=%an %s", "-1", "blaise/"+s.ID), "test inside\n")
			p.Run(0, "test", "-e", "../home/shared")
		})
	}
}
