package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

func TestNoKeyOfAnAgentOrAProxyIsInASnapshot(t *testing.T) {
	const password, key = "pr0xy-p4ssw0rd", "the-agents-own-key"
	p, _ := userProject(t, "", ", pause: commit", `
  - {use: blaise:shell, with: {start: 'echo "$HTTPS_PROXY, $no_proxy, ${OWN:-not mine}"; mkdir .codex; echo kept >.codex/auth.json'}}`)
	p.Write("blaise.yml", strings.Replace(p.Read("blaise.yml"), "scripted-agent}", "scripted-agent, env: [OWN, CODEX_HOME=/tmp/moved]}", 1))
	p.Env = append(p.Env, "OWN="+key)
	p.Run(0, "mkdir", "../home/.docker")
	p.Write("../home/.docker/config.json", `{"proxies": {"tcp://another:2375": {}, "default": {"httpsProxy": "http://ann:`+password+`@proxy.test:3128", "noProxy": "intranet"}}}`)
	s := contained(t, p.Listen())
	s.Say("hello", model.Finished)
	testkit.Contains(t, s.Last(model.RunnerHook), "[secret]@proxy.test:3128, intranet, not mine")
	testkit.Equal(t, strings.Contains(s.Log(), password), false)
	testkit.Contains(t, asAgent(t, s, `mkdir -p ~/.codex/shell_snapshots; echo "$OWN" >~/.codex/auth.json; env >~/.codex/shell_snapshots/1.sh
		mkdir "$CODEX_HOME"; cp ~/.codex/auth.json "$CODEX_HOME"; echo memory >~/.codex/history; cat ~/.codex/shell_snapshots/*`), password, key)
	rt.Docker(t, "kill", "blaise-"+s.ID) // Codex would remove a shell's snapshot if it ended in peace.
	pauseNow(s)
	testkit.Contains(t, s.Last(model.RunnerHook), "left out of the snapshot", "auth.json")
	image := p.Run(0, "docker", "save", "blaise-snapshot:"+s.ID)
	testkit.Contains(t, image, ".codex/history")
	testkit.Equal(t, strings.Contains(image, password) || strings.Contains(image, key), false)
	testkit.Equal(t, p.Read(".codex/auth.json"), "kept\n") // It is in the volume, and so in no snapshot.
}

// The engine here has neither fault, so a script in front of its client plays them.
func TestASnapshotThatCannotStartKeepsTheContainerAndPruneSuitsPodman(t *testing.T) {
	p := dockerProject(t, ", pause: commit", "")
	watchDocker(t, p, daemonAway+`
case $* in
"run "*) [ ! -e "$HOME/deep" ] || { echo "mount options is too long" >&2; exit 125; } ;;
"images "*--filter*" blaise-snapshot") echo "cannot specify an image and a filter(s)" >&2; exit 125 ;;
esac`)
	s := contained(t, p.Listen())
	for _, word := range []string{"older", "newer"} {
		s.Say("hello", model.Finished)
		inside(t, s, "echo "+word+" >/notes")
		pauseNow(s)
		p.Write("../home/deep", "")
	}
	testkit.Contains(t, s.Last(model.RunnerHook), "no snapshot was made", "could not be started", "too long")
	testkit.Equal(t, held(t, s), "exited blaise-snapshot")
	testkit.Equal(t, rt.Docker(t, "run", "--rm", "blaise-snapshot:"+s.ID, "-c", "cat /notes"), "older")
	s.Say("hello", model.Finished)
	testkit.Equal(t, inside(t, s, "cat /notes"), "newer")
	testkit.Contains(t, p.Run(0, "blaise-agent", "prune"), "Nothing is left over")
	s.Do(http.MethodDelete, s.Path, nil)
	nothingRemains(t, s)
}

func TestPruneWritesNothingWithoutYes(t *testing.T) {
	p := dockerProject(t, "", "")
	p.Run(1, "blaise-agent", "prune")
	_, err := os.Stat(filepath.Join(p.Home, ".local"))
	testkit.Equal(t, os.IsNotExist(err), true)

	database := rt.Database(t)
	for range 2 { // A first run that had made the tables would let the second succeed.
		p.Run(1, "blaise-agent", "prune", "--store", database)
	}
	p.Listen("--store", database)
	testkit.Contains(t, p.Run(0, "blaise-agent", "prune", "--store", database), "Nothing is left over")
}
