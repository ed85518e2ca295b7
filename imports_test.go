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
	pure = `model|internal/(brief|drill|explain|filter|inbox|keys|plain|rules|safetext)`
)

// Each rule says what packages that match from may not import, except for what matches unless.
var importRules = []struct{ from, banned, unless string }{
	{from: `^model$`, banned: `^blaiseboard|^(sync|math/rand)`},
	{from: `^(` + pure + `)$`, banned: effects + `|^blaiseboard`, unless: `^blaiseboard/(` + pure + `)$`},
	{from: `^ui$`, banned: `^blaiseboard`, unless: `^blaiseboard/(` + pure + `|internal/shell|ui/.*)$`},
	{from: `^feed$`, banned: `^blaiseboard/(ui|cmd|internal/(runner|demo))`},
	{from: `^internal/`, banned: `^blaiseboard/(ui|feed|cmd)`},
	{from: `^internal/runner`, banned: `^blaiseboard/internal/(demo|api|eventlog)`},
	{from: `^(model|feed|internal|cmd|examples)`, banned: `charmbracelet`},
	{from: `^(model|feed|ui$|cmd)`, banned: `testkit|runnertest|^testing$`},
	{from: ``, banned: `anthropic-sdk-go|^C$`},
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
			if !regexp.MustCompile(rule.from).MatchString(from) {
				continue
			}
			applied[i] = true
			for _, imported := range fields[1:] {
				if regexp.MustCompile(rule.banned).MatchString(imported) && (rule.unless == "" || !regexp.MustCompile(rule.unless).MatchString(imported)) {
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
