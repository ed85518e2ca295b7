//go:build unix

package main

import (
	"strings"
	"testing"

	"blaiseboard/internal/testkit"
)

func TestARuleForAnUnknownSourceIsNamed(t *testing.T) {
	s := newScript(t)
	s.Run(0, "sh", "-c", `echo 'rules: [{name: typo, verdict: deny, tool: bash, source: prdo}, {name: fine, verdict: deny, tool: bash, source: HOSTED}]' >rules.yml`)
	const want = `"typo" is for the source "prdo"`
	said := s.sh(0, "doctor --config rules.yml")
	testkit.Contains(t, said, want)
	testkit.Equal(t, strings.Contains(said, `"fine"`), false)
	testkit.Equal(t, strings.Contains(s.sh(0, "doctor --config rules.yml --source hosted"), want), false)
	startWatch(t, s.Project, "--config", "rules.yml")(want)
}

func TestATildeInADenyIsTheUsersOwnHomeToo(t *testing.T) {
	s := newScript(t)
	s.Run(0, "sh", "-c", `echo 'rules: [{verdict: deny, tool: read, path: "~/secrets/**"}]' >rules.yml
		echo '[{"id":"c","type":"agent.tool_use","name":"read","evaluated_permission":"ask","input":{"file_path":"'$HOME'/secrets/a"}}]' >log.json`)
	testkit.Contains(t, s.sh(0, "rules test log.json --config rules.yml"), "Would deny: 1 call")
}
