//go:build unix

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit/wiretest"
)

func TestTheScriptingHowTo(t *testing.T) {
	t.Parallel()
	_, missing := exec.LookPath("jq")
	rt.Need(t, "jq", missing)
	rt.Follow(t, "scripting.md")
}

func TestTheLessonsAnswersAreTheReducers(t *testing.T) {
	page := wiretest.Root(t, "docs", "lesson.md")
	var taught, found []string
	for _, answer := range regexp.MustCompile(`state\s+is\s+\*\*(.*?)\*\*`).FindAllStringSubmatch(wiretest.Read(t, page), -1) {
		taught = append(taught, strings.ReplaceAll(answer[1], " ", "_"))
	}
	for line := range strings.Lines(newScript(t).Run(0, "blaiseboard", "explain", "--json", page)) {
		found = append(found, gjson.Get(line, "state").Str)
	}
	rt.Equal(t, found, taught)
}
