package blaiseboard

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const (
	effects = `^(os|io/fs|net|syscall|log|crypto/rand)(/|$)`
	// pure lists the packages that do no I/O and read no clock.
	pure = `model|feed/internal/(link|schedule)|internal/(drill(/twins|/scores)?|history/(digest|words)|protocol/(standin|wire)|logformat/(agentlog|claudecode|codex|wordlog)|operator/(evidence|explain|filter|inbox|policy|review|search|rules)|runner/turn|setup/keys|sys/(backoff|textfile)|text/.*)`
)

// Packages that match from, and not except, may import nothing that matches banned, and not unless.
var importRules = []struct{ from, except, banned, unless string }{
	{from: `^model$`, banned: `^blaiseboard|^(sync|math/rand)`},
	{from: `^(` + pure + `)$`, banned: effects + `|^blaiseboard`, unless: `^blaiseboard/(` + pure + `)$`},
	{from: `^ui$`, banned: `^blaiseboard`, unless: `^blaiseboard/(` + pure + `|internal/sys/shell|ui/.*)$`},
	{from: `^internal/runner`, banned: `^blaiseboard/(feed|internal/(client|history))`},
	{from: `^(model|feed|internal|cmd|examples)`, banned: `charmbracelet`},
	{from: `^(model|feed|ui$|cmd)`, banned: `testkit|runnertest|^testing$`},
	{from: `.`, banned: `anthropic-sdk-go|^C$`},
}

func matches(pattern, path string) bool {
	return pattern != "" && regexp.MustCompile(pattern).MatchString(path)
}

func list(t *testing.T, args ...string) string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestImportRules(t *testing.T) {
	applied := map[int]bool{}
	for line := range strings.Lines(list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		fields := strings.Fields(line)
		from := strings.TrimPrefix(fields[0], "blaiseboard/")
		for i, rule := range importRules {
			if !matches(rule.from, from) || matches(rule.except, from) {
				continue
			}
			applied[i] = true
			for _, imported := range fields[1:] {
				if matches(rule.banned, imported) && !matches(rule.unless, imported) {
					t.Errorf("%s may not import %s", from, imported)
				}
			}
		}
	}
	if len(applied) != len(importRules) {
		t.Errorf("only these rules matched a package: %v", applied)
	}
	if strings.Contains(list(t, "-deps", "./cmd/blaise-agent"), "charmbracelet") {
		t.Error("blaise-agent links a Charm library")
	}
}
