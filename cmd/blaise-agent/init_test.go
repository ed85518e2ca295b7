package main

import (
	"strings"
	"testing"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
)

func TestInitForDockerReplacesNoFile(t *testing.T) {
	p := project(t, "")
	testkit.Contains(t, p.Run(2, "blaise-agent", "init", "--docker", "emacs"), "claude or codex")
	p.Write("Dockerfile", "the project's own")
	p.Write("blaise.Dockerfile", "an earlier one")
	testkit.Contains(t, p.Run(1, "blaise-agent", "init", "--docker", "claude"), "blaise.Dockerfile is already there")
	testkit.Equal(t, p.Read("blaise.yml"), "")
	p.Run(0, "rm", "blaise.Dockerfile")
	testkit.Contains(t, p.Run(0, "blaise-agent", "init", "--docker", "Claude"), "docker build --tag shop-claude - <blaise.Dockerfile")
	testkit.Equal(t, p.Read("Dockerfile"), "the project's own")
	listing := p.Run(0, "blaise-agent", "check")
	testkit.Contains(t, listing, `"image":"shop-claude"`, "ANTHROPIC_API_KEY is named in the file")
	testkit.Equal(t, strings.Contains(listing, "nested_sandbox"), false)
}

func TestTheStartersPinTheAdaptersThatTheTestsRun(t *testing.T) {
	for _, starter := range dockerStarters {
		testkit.Contains(t, testkit.Read(t, testkit.Root(t, ".ci", "services")), starter.Package+"\n")
	}
}

func TestCheckTriesWhatASessionWillDo(t *testing.T) {
	p, _ := userProject(t, rt.WithPrograms("git"), "", "")
	commitAll(p)
	testkit.Contains(t, p.Run(0, "blaise-agent", "check", "--agents"), "works   a write in /workspace", "works   git status")
	p.Write("blaise.yml", strings.Replace(p.Read("blaise.yml"), "volume: .", "volume: ., user: 2222", 1))
	p.Write(".git/HEAD", "damaged")
	testkit.Contains(t, p.Run(1, "blaise-agent", "check", "--agent", "/agent scripted-agent"),
		"failed  a write in /workspace", "Permission denied", "failed  git status", "cannot use agent\n")
}
