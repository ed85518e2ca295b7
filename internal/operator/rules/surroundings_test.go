package rules_test

import (
	"os"
	"path/filepath"
	"testing"

	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
)

// project is a runner's session in a real directory.
type project struct {
	*testing.T
	row *model.Row
}

func newProject(t *testing.T) project {
	p := project{t, inShop()}
	p.row.Environment.Directory = t.TempDir()
	return p
}

func (p project) path(name string) string { return filepath.Join(p.row.Environment.Directory, name) }

func (p project) write(name, text string) {
	testkit.Must(p.T, os.MkdirAll(filepath.Dir(p.path(name)), 0o700))
	testkit.Must(p.T, os.WriteFile(p.path(name), []byte(text), 0o600))
}

func (p project) answer(c model.Call, all ...rules.Rule) model.Verdict {
	r, _ := rules.Compile(all...).Answer(p.row, c, now, rules.Surroundings{Disk: desk.LocalDisk{}})
	return r.Verdict
}

func TestADraftHoldsForTheFileAsItWas(t *testing.T) {
	for command, file := range map[string]string{
		"sh check.sh": "check.sh", "bash -eu check": "check", "./check.sh -v": "check.sh", "python3 -W error tools/a.py out.txt": "tools/a.py",
		"timeout 60 node a.js": "a.js", "make test": "Makefile", "npm test": "package.json", "sh -c 'cd a && ./b'": "a/b", "go run gen.go": "gen.go",
	} {
		p := newProject(t)
		p.write(file, "as it was")
		draft, err := rules.Draft(p.row, bash(command), model.Allow, now)
		testkit.Must(t, err)
		testkit.Equal(t, p.answer(bash(command), draft), toAPerson)
		r, err := draft.Pinned(desk.LocalDisk{})
		testkit.Must(t, err)
		p.write("out.txt", "something else")
		testkit.Equal(t, p.answer(bash(command), r), model.Allow)
		if _, allowed := rules.Compile(r).Answer(p.row, bash(command), now, rules.Surroundings{}); allowed {
			t.Errorf("%s is allowed by a board that cannot read the file", command)
		}
		p.write(file, "rewritten")
		testkit.Equal(t, p.answer(bash(command), r), toAPerson)
	}
}

func TestAFileThatTakesAnothersPlaceEndsTheRule(t *testing.T) {
	p := newProject(t)
	p.write("Makefile", "test:")
	draft, err := rules.Draft(p.row, bash("make test"), model.Allow, now)
	testkit.Must(t, err)
	r, err := draft.Pinned(desk.LocalDisk{})
	testkit.Must(t, err)
	p.write("sub/Makefile", "other:")
	testkit.Equal(t, p.answer(call("bash", `{"command":"make test","cwd":"sub"}`), r), toAPerson)
	p.write("GNUmakefile", "other:")
	testkit.Equal(t, p.answer(bash("make test"), r), toAPerson)
}

func TestNoAllowIsDraftedForAFileThatCannotBeRead(t *testing.T) {
	p := newProject(t)
	contained := *p.row
	contained.Environment.Plugs = []model.Plug{{Name: "blaise:docker"}}
	for _, in := range []*model.Row{row, &contained} {
		if r, err := rules.Draft(in, bash("sh check.sh"), model.Allow, now); err == nil {
			t.Errorf("drafted %+v", r)
		}
		for command, verdict := range map[string]model.Verdict{"sh check.sh": model.Deny, "go test ./...": model.Allow, "/usr/bin/git status": model.Allow} {
			_, err := rules.Draft(in, bash(command), verdict, now)
			testkit.Must(t, err)
		}
	}
	draft, err := rules.Draft(p.row, bash("sh check.sh"), model.Allow, now)
	testkit.Must(t, err)
	if _, err := draft.Pinned(desk.LocalDisk{}); err == nil {
		t.Error("pinned a file that is not there")
	}
	p.write("check.sh", "true")
	if _, err := draft.Pinned(nil); err == nil {
		t.Error("pinned a file of another machine")
	}
}

func TestAWrittenRuleDoesNotRunWhatTheSessionRewrote(t *testing.T) {
	set := rules.Compile(rule("allow bash; $ sh check.sh"), rule("allow bash; $ ls"))
	rewritten := rules.Surroundings{Rewritten: func() bool { return true }}
	_, script := set.Answer(row, bash("sh check.sh"), now, rewritten)
	_, plain := set.Answer(row, bash("ls"), now, rewritten)
	testkit.Equal(t, []bool{script, plain}, []bool{false, true})
}

func TestAnAllowHoldsWhereALinkLeads(t *testing.T) {
	p, outside := newProject(t), t.TempDir()
	p.write("src/a.go", "")
	p.write("secrets/key", "")
	for link, target := range map[string]string{"src/out": outside, "src/key": "../secrets/key", "src/b.go": "a.go", "src/new": outside + "/new"} {
		testkit.Must(t, os.Symlink(target, p.path(link)))
	}
	all := []rules.Rule{rule("allow edit; src/**"), rule("deny edit; secrets"), rule("allow bash; $ ls")}
	for name, want := range map[string]model.Verdict{
		"src/a.go": model.Allow, "src/b.go": model.Allow, "src/c/d.go": model.Allow, "src/key": model.Deny,
		"src/out/a": toAPerson, "src/out/../a": toAPerson, "src/new": toAPerson,
	} {
		if got := p.answer(edit(name), all...); got != want {
			t.Errorf("%s gets %q, want %q", name, got, want)
		}
	}
	testkit.Equal(t, p.answer(call("bash", `{"command":"ls","cwd":"src/out"}`), all...), toAPerson)

	linked := filepath.Join(outside, "shop")
	testkit.Must(t, os.Symlink(p.row.Environment.Directory, linked))
	p.row.Environment.Directory = linked
	testkit.Equal(t, p.answer(edit(linked+"/src/a.go"), all...), model.Allow)
}
