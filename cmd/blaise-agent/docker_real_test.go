//go:build realagents

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"blaiseboard/internal/protocol/ids"
	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/mockmodel"
	"blaiseboard/internal/testkit/realagents"
	"blaiseboard/model"
)

const (
	modelInside = "127.0.0.1:8099"
	taxBefore   = "def tax(cents):\n    return round(cents * 0.2)\n"
	taxAfter    = "def tax(cents):\n    return int(cents * 0.2)\n"
	commitTax   = "git -c user.name=agent -c user.email=agent@example.com commit -qam 'Round the tax down'"
)

// taxWork is what the scripted model has each agent do: an edit, a plain command, and a commit.
func taxWork(agent string) []mockmodel.Reply {
	type input = map[string]any
	done := mockmodel.Reply{Text: "The tax is rounded down."}
	if agent == "claude" {
		return []mockmodel.Reply{
			mockmodel.Use("Read", input{"file_path": "/workspace/tax.py"}),
			mockmodel.Use("Edit", input{"file_path": "/workspace/tax.py", "old_string": "round(", "new_string": "int("}),
			mockmodel.Use("Bash", input{"command": "cat tax.py receipt.txt"}),
			mockmodel.Use("Bash", input{"command": commitTax}), done,
		}
	}
	return []mockmodel.Reply{
		mockmodel.Use("apply_patch", "*** Begin Patch\n*** Update File: tax.py\n@@\n-    return round(cents * 0.2)\n+    return int(cents * 0.2)\n*** End Patch\n"),
		mockmodel.Use("exec_command", input{"cmd": "cat tax.py receipt.txt"}),
		mockmodel.Use("exec_command", input{"cmd": commitTax, "sandbox_permissions": "require_escalated", "justification": "to commit"}), done,
	}
}

// localBase stands in for the Dockerfile's base image. Its npm installs nothing: it links the adapter that is mounted at /agents.
func localBase(t *testing.T) string {
	return rt.Image(t, rt.WithPrograms("git", "bash")+`cp --parents $(ldd "$BLAISE_TEST_AGENTS/node/bin/node" $(realpath "$BLAISE_TEST_AGENTS/bin/claude") | grep -o ' /[^ ]*' | grep -v "$BLAISE_TEST_AGENTS" | sort -u) .
mkdir -p etc usr/bin; echo root:x:0:0::/root:/bin/bash >etc/passwd; chmod 700 root; ln -s /bin/env usr/bin/env; ln -s /agents/bin/node bin/node
printf '#!/bin/sh\nname=${3##*/}; name=${name%%@*}; ln -s "/agents/bin/$name" "/bin/$name"\n' >bin/npm; chmod +x bin/npm`)
}

// overTheMock adds to the blaise.yml that init wrote: the mounted agents, and hooks that run the mock model in the container.
func overTheMock(t *testing.T, p *rt.Project, agent, pause string) {
	scripts, err := json.Marshal(map[string][]mockmodel.Reply{"tax": taxWork(agent), "recall": {{Text: "I used int."}}})
	testkit.Must(t, err)
	p.Run(0, "mkdir", "-p", "../mock", "../logs")
	p.Write("../mock/scripts.json", string(scripts))
	codexConfig := realagents.Files("http://" + modelInside)[".codex/config.toml"]
	p.Write("../mock/config.toml", strings.Replace(codexConfig, "MOCK_MODEL_KEY", "OPENAI_API_KEY", 1))
	logs := map[string]string{"claude": "/root/.claude/projects", "codex": "/root/.codex/sessions"}
	mounts, _ := json.Marshal([]string{
		realagents.Dir(t) + ":/agents:ro", "../mock:/mock:ro", "../logs:" + logs[agent],
		testkit.Binary(t, "blaiseboard/internal/testkit/mockmodel/serve") + ":/serve:ro",
	})
	env, _ := json.Marshal(slices.DeleteFunc(realagents.Env("http://"+modelInside), func(pair string) bool { return strings.Contains(pair, realagents.Key) }))
	const serve = "/serve " + modelInside + " /mock/scripts.json >/dev/null 2>&1 & until wget -qO- " + modelInside + "/requests; do sleep 0.05; done >/dev/null 2>&1"
	p.Write("blaise.yml", strings.Replace(p.Read("blaise.yml"), "pause: stop", "pause: "+pause, 1)+fmt.Sprintf(`      network: none
      mounts: %s
  - use: blaise:shell
    with:
      start: mkdir -p ~/.codex; cp /mock/config.toml ~/.codex; %s
      resume: %[2]s
env: %s
`, mounts, serve, env))
}

func allowAll(s rt.Session) model.Summary {
	for {
		sum := s.Until("it stops", func(sum model.Summary) bool { return !sum.State.Busy() })
		if sum.State != model.NeedsAction {
			return s.Stops(model.Finished)
		}
		s.Send(rt.Verdict(sum.Waiting[0].ID, model.Allow, ""))
	}
}

// lastRequest returns what the agent last sent the model, in one of the scripts.
func lastRequest(t *testing.T, s rt.Session, script string) (body string) {
	var requests []mockmodel.Request
	testkit.Must(t, json.Unmarshal([]byte(inside(t, s, "wget -qO- "+modelInside+"/requests")), &requests))
	for _, request := range requests {
		if request.Script == script {
			body = request.Body
		}
	}
	return body
}

// manualReader has done the first block of the manual's steps for a real agent, and returns the others.
func manualReader(t *testing.T, agent, pause string) (p *rt.Project, steps []string) {
	image := strings.ToLower("blaise-test:" + ids.New("built"))
	t.Cleanup(func() { _ = exec.Command("docker", "rmi", image).Run() })
	swaps := []string{
		"--docker claude", "--docker " + agent,
		"docker build --tag shop-claude", fmt.Sprintf("sed -i 's/^FROM .*/FROM %s/' Dockerfile; sed -i 's/shop-%s/%s/' blaise.yml\ndocker build --network none --tag %[3]s", localBase(t), agent, image),
		`commit it."`, `commit it. play tax"`, `you change?"`, `you change? play recall"`,
	}
	for _, block := range rt.Blocks(t, "docker.md", swaps...) {
		if block.Kind == "bash" {
			steps = append(steps, block.Body)
		}
	}
	p = rt.NewReader(t)
	p.Write("tax.py", taxBefore)
	p.Write("receipt.txt", "only a command can show this\n")
	testkit.Binary(t, "blaiseboard/internal/testkit/mockmodel/serve")
	p.AsUser()
	commitAll(p)
	p.Type(steps[0])
	overTheMock(t, p, agent, pause)
	return p, steps[1:]
}

// withKey is the start of a command line in the runner's terminal. The board would take the key for a hosted source.
func withKey(agent string) []string {
	return []string{"env", dockerStarters[agent].Key + "=" + realagents.Key, "BLAISE_TOKEN=" + rt.Token}
}

func TestRealAgentsGoThroughTheDockerPage(t *testing.T) {
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			for _, pause := range []string{"stop", "commit"} {
				t.Run(pause, func(t *testing.T) { followDockerPage(t, agent, pause) })
			}
		})
	}
}

func followDockerPage(t *testing.T, agent, pause string) {
	p, steps := manualReader(t, agent, pause)
	testkit.Equal(t, len(steps), 6)
	check, listen, create, pauseIt, ask, endIt := steps[0], steps[1], steps[2], steps[3], steps[4], steps[5]

	checked := p.Run(0, slices.Concat(withKey(agent), strings.Fields(check))...)
	testkit.Contains(t, checked, "works   a write in /workspace", "works   git status")
	testkit.Equal(t, strings.Contains(checked, "works   a command in its sandbox"), agent == "codex")
	in := p.Start(slices.Concat(withKey(agent), strings.Fields(listen), []string{"--addr", "127.0.0.1:0"})...)
	s := cleanedUp(t, in.Session(p.Type(create+"printf %s \"$session\"\n")))
	allowAll(s)
	if last := p.Run(0, "git", "log", "-1", "--format=%s"); last != "Round the tax down\n" {
		t.Fatalf("the last commit is %q\n%s", last, s.Log())
	}
	testkit.Equal(t, p.Read("tax.py"), taxAfter)
	testkit.Contains(t, lastRequest(t, s, "tax"), "only a command can show this")

	p.Type(pauseIt)
	s.Pauses()
	if pause == "stop" {
		testkit.Equal(t, held(t, s), "exited")
	} else {
		testkit.Equal(t, held(t, s), "blaise-snapshot")
		testkit.Equal(t, strings.Contains(p.Run(0, "docker", "save", "blaise-snapshot:"+s.ID), realagents.Key), false)
	}
	p.Type(ask)
	testkit.Equal(t, s.Stops(model.Finished).LastMessage, "I used int.")
	// The call is in the agent's own memory, and in no transcript that the runner would hand it.
	testkit.Contains(t, lastRequest(t, s, "recall"), "The tax is rounded down.", "only a command can show this")
	testkit.Equal(t, strings.Contains(notices(s), "transcript"), false)

	testkit.Contains(t, p.Type(endIt), "Round the tax down", "tax.py")
	nothingRemains(t, s)
	testkit.Equal(t, p.Foreign(), nil)
	testkit.Equal(t, p.Run(0, "git", "status", "--short"), "?? Dockerfile\n?? blaise.yml\n")
	p.Run(0, "sh", "-ec", "git add -A; git commit -qm mine; git gc -q; git fsck")
	kept, _ := filepath.Glob(filepath.Join(p.Dir, "../logs/*"))
	testkit.Equal(t, len(kept) > 0, true)
}

func TestRealAgentCodexIsToldOfNestedSandbox(t *testing.T) {
	t.Parallel()
	p, _ := manualReader(t, "codex", "stop")
	p.Write("blaise.yml", strings.Replace(p.Read("blaise.yml"), "nested_sandbox: true", "", 1))
	checked := p.Run(1, append(withKey("codex"), "blaise-agent", "check", "--agents")...)
	testkit.Contains(t, checked, "failed  a command in its sandbox", "nested_sandbox: true", "bwrap")
	s := contained(t, p.Start(append(withKey("codex"), "blaise-agent", "listen", "--addr", "127.0.0.1:0")...))
	s.Say("hello", model.Finished)
	testkit.Contains(t, notices(s), "nested_sandbox: true")
}
