//go:build unix

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	rt "blaiseboard/internal/runner/runnertest"
	"blaiseboard/internal/testkit"
)

func TestTheScriptingHowTo(t *testing.T) {
	t.Parallel()
	_, missing := exec.LookPath("jq")
	testkit.Need(t, "jq", missing)
	rt.Follow(t, "scripting.md")
}

func TestTheLessonsAnswersAreTheReducers(t *testing.T) {
	page := testkit.Root(t, "docs", "lesson.md")
	var taught, found []string
	for _, answer := range regexp.MustCompile(`state\s+is\s+\*\*(.*?)\*\*`).FindAllStringSubmatch(testkit.Read(t, page), -1) {
		taught = append(taught, strings.ReplaceAll(answer[1], " ", "_"))
	}
	for line := range strings.Lines(newScript(t).Run(0, "blaiseboard", "explain", "--json", page)) {
		found = append(found, gjson.Get(line, "state").Str)
	}
	testkit.Equal(t, found, taught)
}
