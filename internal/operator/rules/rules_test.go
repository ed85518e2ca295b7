package rules_test

import (
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

var (
	now = wiretest.Epoch
	row = &model.Row{Source: "prod", Summary: model.Summary{ID: "s", Agent: "builder", AgentID: "agent_1"}}
)

func call(tool, input string) model.Call {
	return model.Call{ID: "c", Tool: tool, Permission: model.PermissionAsk, Input: input}
}

func bash(command string) model.Call { return call("bash", `{"command":`+safetext.Quote(command)+`}`) }
func edit(name string) model.Call    { return call("edit", `{"file_path":`+safetext.Quote(name)+`}`) }

func onCommand(verdict model.Verdict, command string) rules.Rule {
	return rules.Rule{Name: command, Verdict: verdict, Tool: "bash", Command: command}
}

func onPath(verdict model.Verdict, glob string) rules.Rule {
	return rules.Rule{Verdict: verdict, Tool: "edit", Path: glob}
}

func verdict(c model.Call, all ...rules.Rule) model.Verdict {
	r, _ := rules.Compile(all...).Decide(row, c, now)
	return r.Verdict
}

func expect(t *testing.T, r rules.Rule, want model.Verdict, as func(string) model.Call, texts ...string) {
	t.Helper()
	testkit.Must(t, r.Check())
	for _, text := range texts {
		if got := verdict(as(text), r); got != want {
			t.Errorf("%s %s%s gives %q for %.80q, want %q", r.Verdict, r.Command, r.Path, got, text, want)
		}
	}
}

var tricks = []string{
	"git status; rm x", "git status && rm x", "git status || rm x", "git status | sh", "git status |& sh", "git status\nrm x", "git status\rrm x",
	"git status &", "git status & rm x", "git status > x", "git status 2>&1", "git status <<<x", "git status <(rm x)", ">x git status",
	"git status $(rm x)", "git status `rm x`", `git status "$(rm x)"`, "git status \"`rm x`\"", "git status $X", "git status ${X:=y}", "git status $((x))", "git status $[x]",
	"GIT_DIR=/x git status", "env git status", "sudo git status", "! git status", "time git status", "coproc git status", "(git status)", "{ git status; }",
	"git() { rm x; }; git status", "./git status", "/tmp/git status", "git statusx", "git -c core.pager=x status", "git 'status --short'",
	"git status *", "git status ?", "git status [a]", "git statu[s]", "git status {a,b}", "git status @(a)", "git status ~", "git status a=~/b",
	`git status $'\x41'`, `git status $"a"`, `git sta\tus`, "git status \\\n-s", "git status # x", "git status 'x", "git\u00a0status", "git status \u202e", "git status \x00",
	"git status " + strings.Repeat("x", 16<<10), "",
}

func TestAllowMatchesOnePlainCommandAndNothingMore(t *testing.T) {
	exact, open := onCommand(model.Allow, "git status"), onCommand(model.Allow, "git status *")
	expect(t, exact, model.Allow, bash, "git status", "  git   status ", `'git' "sta"tus`)
	expect(t, exact, "", bash, append([]string{"git status -s", "git"}, tricks...)...)
	expect(t, open, model.Allow, bash, "git status", "git status -s 'a;b' HEAD~1", `git status "*"`)
	expect(t, open, "", bash, tricks...)
}

func TestAllowNeedsEveryFieldAccountedFor(t *testing.T) {
	input := func(text string) model.Call { return call("bash", text) }
	r := onCommand(model.Allow, "ls")
	expect(t, r, model.Allow, input, `{"command":"ls","description":"x","timeout":5}`)
	expect(t, r, "", input, `{"command":"ls","cwd":"/"}`, `{"command":"ls","command":"rm x"}`, `{"command":"ls","comm\u0061nd":"ls"}`,
		`{"command":"ls","Command":"rm x"}`, `{"command":["ls"]}`, `"ls"`, `{}`, ``)
	r = rules.Rule{Verdict: model.Allow, Tool: "bash", Input: rules.Fields{"n": "5", "q": "*"}}
	expect(t, r, model.Allow, input, `{"q":[1],"n":5}`)
	expect(t, r, "", input, `{"n":5}`, `{"n":55,"q":1}`, `{"n":5,"q":1,"z":1}`)
}

func TestDenyFindsItsCommandWhereverItHides(t *testing.T) {
	r := onCommand(model.Deny, "rm *")
	expect(t, r, model.Deny, bash, "rm x", "ls && /bin/rm -f $X", "echo $(rm x)", "A=1 r\\m x > y", "if true; then 'rm' x; fi",
		"sudo -u root rm x", "find . -exec rm {} +", `bash -c "ls; rm x"`, `sudo sh -c 'env rm x'`)
	expect(t, r, "", bash, "echo rm x", "rmdir x", "git commit -m 'rm x'", "sudo ls")
}

func TestPathsAreCleanedBeforeTheyAreMatched(t *testing.T) {
	expect(t, onPath(model.Allow, "/shop/src/**"), model.Allow, edit, "/shop/src/a.go", "/shop//src/./b/../c/a.go")
	expect(t, onPath(model.Allow, "/shop/src/**"), "", edit, "/shop/src/../../etc/passwd", "/shop/srcx/a", "shop/src/a", "/shop/src/.git/config",
		"/shop/src/a/.env", `/shop/src/..\..\x`, "/shop/src/$HOME", "/shop/src/a\n/etc/x", "/shop/SRC/a")
	expect(t, onPath(model.Allow, "./**"), model.Allow, edit, "a/b", "./a")
	expect(t, onPath(model.Allow, "**"), "", edit, "../a", "a/../../b", "/etc/passwd", " /etc/passwd", "~/a", "C:/Windows/a", "file:///etc/passwd", ".env", "")
	expect(t, onPath(model.Allow, "docs/*.md"), "", edit, "docs/a/b.md", "docs/a.md.sh")
	expect(t, onPath(model.Allow, "docs/**"), "", func(s string) model.Call { return call("edit", s) }, `{"file_path":"docs/a","path":"/etc/a"}`)
}

func TestDenyCoversEverySpellingOfAPath(t *testing.T) {
	expect(t, onPath(model.Deny, "secrets/**"), model.Deny, edit, "secrets/a", "x/../secrets/.a", "/shop/secrets/a/b", "../secrets/a", "Secrets/a", "secrets", "/.x/secrets/a")
	expect(t, onPath(model.Deny, "secrets/**"), "", edit, "no-secrets/a", "secrets/../a")
	expect(t, onPath(model.Deny, "**/*.env"), model.Deny, edit, ".env", "/a/b.env")
	expect(t, onPath(model.Deny, "/etc/**"), model.Deny, edit, "/tmp/../etc/passwd")
	expect(t, onPath(model.Deny, "/etc/**"), "", edit, "/shop/etc/a")
}

func TestDenyWins(t *testing.T) {
	allow, deny := onCommand(model.Allow, "git *"), onCommand(model.Deny, "git push *")
	got := []model.Verdict{verdict(bash("git push"), allow, deny), verdict(bash("git push"), deny, allow), verdict(bash("git log"), deny, allow), verdict(bash("git log"))}
	if !slices.Equal(got, []model.Verdict{model.Deny, model.Deny, model.Allow, ""}) {
		t.Errorf("got %q", got)
	}
}

func TestRuleKeepsToItsScopeAndExpires(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*rules.Rule, *model.Call)
		want   model.Verdict
	}{
		"its source and agent": {func(r *rules.Rule, _ *model.Call) { r.Source, r.Agent = "Prod", "agent_1" }, model.Allow},
		"not yet expired":      {func(r *rules.Rule, _ *model.Call) { r.Expires = now.Add(time.Second) }, model.Allow},
		"expired":              {func(r *rules.Rule, _ *model.Call) { r.Expires = now }, ""},
		"another source":       {func(r *rules.Rule, _ *model.Call) { r.Source = "pro" }, ""},
		"another agent":        {func(r *rules.Rule, _ *model.Call) { r.Agent = "build" }, ""},
		"a server's tool":      {func(_ *rules.Rule, c *model.Call) { c.Server = "remote" }, ""},
		"a custom call":        {func(_ *rules.Rule, c *model.Call) { c.Custom, c.Permission = true, "" }, ""},
		"a worker's call":      {func(_ *rules.Rule, c *model.Call) { c.Permission = model.PermissionAllow }, ""},
		"denied before":        {func(_ *rules.Rule, c *model.Call) { c.DeniedBefore = true }, ""},
	} {
		r, ls := onCommand(model.Allow, "ls"), bash("ls")
		c.change(&r, &ls)
		if verdict(ls, r) != c.want {
			t.Errorf("%s: want %q", name, c.want)
		}
	}
}

func TestCheckRefusesRulesThatAreWideOrCannotMatch(t *testing.T) {
	for _, r := range []rules.Rule{
		{Tool: "bash", Command: "ls"}, {Verdict: model.Deny}, {Verdict: model.Allow, Tool: "bash"},
		onCommand(model.Allow, "*"), onCommand(model.Allow, "ls | wc"), onCommand(model.Deny, "rm *.go"), onPath(model.Allow, "[z-a]"),
		{Verdict: model.Allow, Tool: "bash", Input: rules.Fields{"command": "*"}},
		{Verdict: model.Deny, Tool: "edit", Path: "a", Input: rules.Fields{"path": "a"}},
	} {
		if r.Check() == nil {
			t.Errorf("accepted %+v", r)
		}
	}
}

func TestDraftsAreNarrow(t *testing.T) {
	for _, c := range []struct {
		from   model.Call
		others []model.Call
	}{
		{bash("go test ./a"), []model.Call{bash("go test ./b"), bash("go test ./a ./b")}},
		{bash("echo '*'"), []model.Call{bash("echo x")}},
		{edit("/a/*.go"), []model.Call{edit("/a/b.go")}},
		{call("fetch", `{"url":"https://example.com/"}`), []model.Call{call("fetch", `{"url":"https://example.com/x"}`), call("post", `{"url":"https://example.com/"}`)}},
		{call("list", `{}`), []model.Call{call("list", `{"all":true}`)}},
	} {
		for _, want := range []model.Verdict{model.Allow, model.Deny} {
			r, err := rules.Draft(row, c.from, want, now)
			testkit.Must(t, err)
			if verdict(c.from, r) != want || r.Source != "prod" || r.Agent != "builder" || !r.Expires.Equal(now.Add(8*time.Hour)) {
				t.Errorf("from %s: %+v", c.from.Input, r)
			}
			for _, other := range c.others {
				if verdict(other, r) != "" {
					t.Errorf("%+v also matches %s", r, other.Input)
				}
			}
		}
	}
	for _, c := range []model.Call{bash("a && b"), bash("ls *"), edit("../a"), call("x", `{"q":"*"}`), call("x", `"text"`), call("x", "")} {
		if r, err := rules.Draft(row, c, model.Allow, now); err == nil {
			t.Errorf("drafted %+v", r)
		}
	}
}

func TestAnInputCannotForgeACondition(t *testing.T) {
	r, err := rules.Draft(row, call("x", `{"q":"a\nexpires  never"}`), model.Allow, now)
	testkit.Must(t, err)
	want := []string{"source   prod", "agent    builder", "tool     x", "input    q: a⏎expires  never", "expires  2026-11-02 17:00 UTC"}
	if got := r.Conditions(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTrialFlagsWhatARuleWouldAllowAndAPersonDenied(t *testing.T) {
	log := wiretest.Log("call a bash ask git log", "call b bash ask git push", "call c bash allow git gc", "call d bash ask rm x", "call e bash ask ls",
		`call f bash ask git commit {"evaluated_permission":null}`, "call g bash ask git push -f",
		"confirm a allow", "confirm b deny", "confirm b allow", "confirm d deny", "confirm f deny")
	allow, noPush := onCommand(model.Allow, "git *"), onCommand(model.Deny, "git push *")
	allow.Source, noPush.Agent = "prod", "intern"
	tester := rules.Tester{Rules: []rules.Rule{allow, noPush, onCommand(model.Deny, "rm *")}}
	try := func(row *model.Row) (got string) {
		for _, trial := range tester.Try(row, log, now) {
			got += fmt.Sprintf("%s:%s/%s", trial.Call, trial.Would.Value, trial.Person.Value)
			if trial.Risky() {
				got += "!"
			}
			got += " "
		}
		return got
	}
	// A saved log names no agent, so the deny for one agent may not have applied.
	if got := try(&model.Row{}); got != "a:allow/allow b:allow/deny! d:deny/deny e:/ f:allow/deny! g:deny/ " {
		t.Errorf("got %s", got)
	}
	if got := try(&model.Row{Source: "test", Summary: model.Summary{Agent: "intern"}}); got != "a:/allow b:deny/deny d:deny/deny e:/ f:/deny g:deny/ " {
		t.Errorf("got %s", got)
	}
}

// A real shell is the judge: where a command is allowed, it sees the one call and the words that the rule saw.
func TestAllowedWordsAreWhatBashSees(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	pieces := []string{"a", " ", "'", `"`, "$", "~", "=", ":", "#", "!", "}", "]", "%", "^", "-", `\`, "{", ","}
	script, count := "", 0
	for n := range len(pieces) * len(pieces) * len(pieces) {
		word := pieces[n%len(pieces)] + pieces[n/len(pieces)%len(pieces)] + pieces[n/len(pieces)/len(pieces)]
		if verdict(bash("show "+word), onCommand(model.Allow, "show *")) == model.Allow {
			script, count = script+"show "+word+"\n", count+1
		}
	}
	shell := exec.Command("bash")
	shell.Dir, shell.Env = t.TempDir(), []string{"HOME=/EXPANDED", "a=EXPANDED"}
	shell.Stdin = strings.NewReader(`show() { printf 'show'; for w; do printf " '%s'" "${w//\'/\'\"\'\"\'}"; done; echo; }` + "\n" + script)
	out, err := shell.CombinedOutput()
	testkit.Must(t, err)
	seen, given := strings.Split(string(out), "\n"), strings.Split(script, "\n")
	if len(seen) != len(given) || count < 500 {
		t.Fatalf("%d commands gave %d lines", count, len(seen))
	}
	for i := range count {
		if verdict(bash(given[i]), onCommand(model.Allow, seen[i])) != model.Allow {
			t.Errorf("bash reads %s as %s", given[i], seen[i])
		}
	}
}

// unquoted returns what a shell would find outside single quotes, with what double quotes leave live.
func unquoted(command string) (live string) {
	var quote rune
	for _, r := range command {
		switch {
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case r == quote:
			quote = 0
		case quote == 0, quote == '"' && strings.ContainsRune("`\\", r):
			live += string(r)
		}
	}
	return live
}

func FuzzCommand(f *testing.F) {
	for _, command := range tricks[:len(tricks)-2] {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		c, allow := bash(command), onCommand(model.Allow, "git status *")
		denied := verdict(c, allow, onCommand(model.Deny, "git *")) == model.Deny
		if verdict(c, allow) != model.Allow {
			return
		}
		if live := strings.TrimSuffix(strings.TrimSpace(unquoted(command)), ";"); strings.ContainsAny(live, ";&|<>()`*?[{\\\n") || !denied {
			t.Errorf("allowed %q; a deny matches it: %v", command, denied)
		}
	})
}

func FuzzPath(f *testing.F) {
	f.Add("/shop/src/a/../../x")
	f.Add("/shop/src/[a]*")
	f.Fuzz(func(t *testing.T, name string) {
		c := edit(name)
		if verdict(c, onPath(model.Allow, "/shop/src/**")) == model.Allow {
			clean := path.Clean(name)
			if !strings.HasPrefix(clean, "/shop/src/") || strings.Contains(clean, "/.") || verdict(c, onPath(model.Deny, "src/**")) != model.Deny {
				t.Errorf("allowed %q", name)
			}
		}
		if r, err := rules.Draft(row, c, model.Allow, now); err == nil && (verdict(c, r) != model.Allow || verdict(edit(name+"x"), r) != "") {
			t.Errorf("the draft %q is not for %q alone", r.Path, name)
		}
	})
}

func TestATesterDoesNotCompileItsRulesForEachLog(t *testing.T) {
	tester := rules.Tester{Rules: slices.Repeat([]rules.Rule{onPath(model.Deny, "/shop/secrets/**")}, 100)}
	row, log := wiretest.Row("s", "running"), wiretest.Log("running")
	if allocations := testing.AllocsPerRun(3, func() { tester.Try(row, log, now) }); allocations >= 100 {
		t.Errorf("a log with no calls took %v allocations", allocations)
	}
}

func TestAnAllowOnAPathAnswersNoCallThatNamesNoFile(t *testing.T) {
	asEdit := func(input string) model.Call { return call("edit", input) }
	expect(t, onPath(model.Allow, "src/**"), model.Allow, asEdit, `{"file_path":"src/a.go"}`)
	expect(t, onPath(model.Allow, "src/**"), "", asEdit, `{}`, `{"old_string":"a","new_string":"b"}`)
}
