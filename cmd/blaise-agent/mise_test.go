package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/realagents"
	"blaiseboard/model"
)

const miseSetup = `
  - use: blaise:mise
  - {use: blaise:shell, with: {start: 'echo "$(greet) $STAGE ${GONE-unset} $PHRASE"', resume: 'echo "$(greet) again $PHRASE"'}}`

const miseFile = `
[env]
_.path = ["tools"]
STAGE = "test"
GONE = false
"log.level" = "debug"
PHRASE = {value = "open sesame street", redact = true}
LINES = "one\nunset HOME"
`

// miseProject has the real mise, which is kept from the network, and a file of it that brings one tool.
func miseProject(t *testing.T, config string) (p *rt.Project, mise string) {
	mise = filepath.Join(realagents.Bin(t), "mise")
	p = project(t, config+"\nenv: [MISE_OFFLINE=1, MISE_DISABLE_UPDATE_WARNING=1, GONE=listed]")
	p.Write("mise.toml", miseFile)
	p.Run(0, "sh", "-ec", `mkdir tools; printf '#!/bin/sh\necho hello\n' >tools/greet; chmod +x tools/greet; ln -s "$0" ~/bin/mise`, mise)
	return p, mise
}

func TestMiseGivesItsToolsAndVariablesToWhatFollows(t *testing.T) {
	p, _ := miseProject(t, "setup:"+miseSetup)
	p.Write("../mise.toml", "[env]\nABOVE = \"{{exec(command='touch "+p.Dir+"/ran')}}\"")
	p.Write("mise.toml", "[env")
	in := p.Listen("--agent", "env >env; exec blaise-agent scripted-agent")
	s := in.New(0)
	testkit.Contains(t, s.Say("hello", model.Failed).Reason, "blaise:mise failed to start", "mise.toml")
	p.Write("mise.toml", miseFile)
	s.Say("hello", model.Finished)
	testkit.Equal(t, s.Last(model.RunnerHook), "hello test unset [secret]\n")
	testkit.Contains(t, s.Log(), `left a variable out: \"log.level\" is not a variable name`)
	testkit.Contains(t, p.Read("env"), "HOME="+p.Home, "PHRASE=open sesame street")
	testkit.Equal(t, strings.Contains(p.Read("env"), "GONE=") || strings.Contains(p.Read("env"), "ABOVE="), false)
	p.Run(1, "test", "-e", "ran")

	in.Signal(syscall.SIGTERM)
	s = p.Listen().Session(s.ID)
	s.Say("hello", model.Finished)
	testkit.Equal(t, s.Last(model.RunnerHook), "hello again [secret]\n")
}

func TestMiseTrustsNothingInAProjectWithNoConfig(t *testing.T) {
	p, _ := miseProject(t, "setup: [{use: blaise:mise}]")
	p.Run(0, "mv", "mise.toml", "..")
	p.Listen().New(0).Say("hello", model.Finished)
	testkit.Contains(t, p.Run(0, "mise", "trust", "--show"), "untrusted")
}

func TestMiseAndOutsidePlugsRunInsideTheContainer(t *testing.T) {
	p, mise := miseProject(t, "")
	image := rt.Image(t, fmt.Sprintf(`cp --parents $(ldd %q | grep -o '/[^ ]*') .`, mise))
	inputs := fmt.Sprintf(", workdir: /src, network: none, mounts: [%q]", mise+":/bin/mise:ro")
	p.Write("blaise.yml", dockerSetup(image, inputs)+miseSetup+"\n  - use: blaise:where\nenv: [MISE_OFFLINE=1, GONE=listed]")
	p.Script("blaise-plug-where", `echo "$PWD $(greet)" >&2`)
	p.AsUser()
	s := contained(t, p.Listen())
	s.Say("hello", model.Finished)
	testkit.Contains(t, s.Texts(model.RunnerHook)[2], "hello test unset [secret]")
	testkit.Equal(t, s.Last(model.RunnerHook), "/src hello\n")
}
