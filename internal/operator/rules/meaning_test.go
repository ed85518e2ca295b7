package rules_test

import (
	"strings"
	"testing"

	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/internal/text/safetext"
	"blaiseboard/model"
)

// rule reads "verdict tool; command or path".
func rule(text string) rules.Rule {
	head, what, _ := strings.Cut(text, "; ")
	verdict, tool, _ := strings.Cut(head, " ")
	r := rules.Rule{Name: text, Verdict: model.Verdict(verdict), Tool: tool, Path: what}
	if command, isCommand := strings.CutPrefix(what, "$ "); isCommand {
		r.Path, r.Command = "", command
	}
	return r
}

func on(tool, name string) model.Call { return call(tool, `{"file_path":`+safetext.Quote(name)+`}`) }

func inShop() *model.Row {
	in := *row
	in.Abilities, in.Environment.Directory = model.RunnerAbilities(), "/srv/shop"
	return &in
}

type trial struct {
	call model.Call
	want model.Verdict
}

func try(t *testing.T, in *model.Row, texts []string, trials ...trial) {
	t.Helper()
	var all []rules.Rule
	for _, text := range texts {
		testkit.Must(t, rule(text).Check())
		all = append(all, rule(text))
	}
	for _, trial := range trials {
		if got, _ := rules.Compile(all...).Decide(in, trial.call, now); got.Verdict != trial.want {
			t.Errorf("%q give %q for %s %s, want %q", texts, got.Verdict, trial.call.Name(), trial.call.Input, trial.want)
		}
	}
}

func TestEachWayToWriteADenyMatches(t *testing.T) {
	for _, deny := range []string{
		"read; ~/secrets/**", "read; $HOME/secrets", "read; ~ann/secrets/", "read; secrets", "read; secrets/", "read; secrets/*", "read; /home/ann/secrets/",
		"read; *.{pem,key}", "read; *.key, *.pem", "read; ../secrets/**", `read; secrets\**`, "read;  secrets/** ", "read; {a,{b,secrets}}/**",
		"*; secrets/**", "read, edit; secrets/**", "edit|read; secrets/**", "Read; secrets/**",
	} {
		try(t, row, []string{"allow read; /home/ann/**", "deny " + deny},
			trial{on("read", "/home/ann/secrets/prod/a.pem"), model.Deny}, trial{on("read", "/home/ann/notes/a.txt"), model.Allow})
	}
	try(t, row, []string{"allow read; /**", "deny read; ~/.ssh"}, trial{on("read", "/root/.ssh/id"), model.Deny}, trial{on("read", "~/.ssh/id"), model.Deny})
	try(t, row, []string{"allow read; /**", "deny read; ~/keys"}, trial{on("read", "/var/lib/ann/keys/a"), toAPerson})
	try(t, row, []string{"allow read; **", "deny read; /shop/**"}, trial{on("read", "src/a.go"), toAPerson})
	try(t, inShop(), []string{"allow read; **", "deny read; /secrets/**"}, trial{on("read", "secrets/a"), toAPerson}, trial{on("read", "src/a"), model.Allow})
	for _, pasted := range []string{"git push –force *", "git push —force *", "git\u00a0push --force *", "git push \u200b--force *", "git push “--force” *"} {
		try(t, row, []string{"deny bash; $ " + pasted}, trial{bash("git push origin --force"), model.Deny}, trial{bash("git push"), toAPerson})
	}
	try(t, row, []string{"deny bash; $ git push --force *", "deny bash; $ git push -d *"}, trial{bash("git push origin +main"), model.Deny}, trial{bash("git push origin :main"), model.Deny})
	try(t, row, []string{"deny bash; $ rm –rf *"}, trial{bash("rm -fr x"), model.Deny})
	try(t, row, []string{"deny *; $ rm *", "allow read; **"}, trial{bash("rm x"), model.Deny}, trial{on("read", "a"), model.Allow})

	issue := call("create_issue", `{}`)
	issue.Server = "tracker"
	try(t, row, []string{"deny tracker/*"}, trial{issue, model.Deny}, trial{bash("ls"), toAPerson})
	try(t, row, []string{"deny mcp__tracker__create_issue"}, trial{issue, model.Deny})
}

func TestARuleThatCannotMatchIsRefused(t *testing.T) {
	for _, text := range []string{
		"deny Bash(rm:*)", "deny ,", "deny edit; $ rm *", "deny read; $PROJECT/secrets", "deny read; !src/**", `deny read; .*\.pem$`,
		"deny bash; $ $ rm -rf *", "deny bash; $ rm, mv", "deny bash; $ 'git push'", "deny read; " + strings.Repeat("{a,b}", 20),
		"allow *; src/**", "allow read; ~/notes/**",
	} {
		if rule(text).Check() == nil {
			t.Errorf("accepted %s", text)
		}
	}
}

func TestADenyOnAPathHoldsBackEveryToolThatChangesIt(t *testing.T) {
	move := func(from, to string) model.Call { return call("move", `{"file_path":"`+from+`","move_to":"`+to+`"}`) }
	served := on("save", "secrets/a")
	served.Server = "files"
	try(t, inShop(), []string{"deny edit; conf/secrets/**", "deny edit; secrets/**", "allow write, edit, move, delete, read, files/save; **", "allow bash; $ rm *"},
		trial{on("write", "secrets/a"), model.Deny}, trial{on("delete", "/srv/shop/secrets/a"), model.Deny}, trial{on("read", "secrets/a"), model.Allow},
		trial{move("secrets/key", "key.txt"), model.Deny}, trial{move("key.txt", "secrets/key"), model.Deny}, trial{move("a", "b"), model.Allow},
		trial{move("conf", "elsewhere"), toAPerson}, trial{served, toAPerson}, trial{bash("rm secrets/a"), toAPerson}, trial{bash("rm src/a"), model.Allow},
		trial{call("edit", `{"changes":[{"file_path":"a.txt","old_string":"","new_string":"x"},{"file_path":"secrets/key","move_to":"key.txt"}]}`), model.Deny},
		trial{call("edit", `{"file_path":"key.txt","agent_says":{"locations":["/srv/shop/secrets/key"]}}`), model.Deny},
		trial{call("edit", `{"file_path":"a","more_edits":[{"file_path":"secrets/key"}]}`), model.Deny},
		trial{call("edit", `{"file_path":"a","leads_to":"/srv/shop/secrets/key"}`), model.Deny}, trial{call("edit", `{"file_path":"a","leads_to":"/srv/shop/b"}`), toAPerson},
		trial{call("delete", `{"file_path":"a","deleted":true,"old_string":"x","new_string":""}`), model.Allow},
		trial{call("edit", `{"filepath":"/srv/shop/secrets/key","diff":"x"}`), model.Deny},
		trial{call("bash", `{"command":"rm key","cwd":"/srv/shop/secrets"}`), toAPerson})
	try(t, inShop(), []string{"deny read; /srv/shop/secrets", "allow grep, move, edit; /srv/**", "allow bash; $ cat *"},
		trial{on("grep", "secrets"), model.Deny}, trial{on("grep", "/srv/shop"), toAPerson}, trial{on("grep", "src"), model.Allow},
		trial{move("secrets/key", "key.txt"), toAPerson}, trial{bash("cat secrets/key"), toAPerson})
	try(t, inShop(), []string{"deny delete", "allow edit; **"},
		trial{call("edit", `{"changes":[{"file_path":"a"},{"file_path":"b","deleted":true}]}`), model.Deny}, trial{on("edit", "a"), model.Allow})
}

func TestAWildcardNeverStandsForALeadingDot(t *testing.T) {
	for glob, name := range map[string]string{"src/**/*.*": "src/.env", "config/*.env": "config/.env", "?env": ".env", "[.]env": ".env", "*.*/a": ".git/a"} {
		try(t, row, []string{"allow edit; " + glob}, trial{edit(name), toAPerson})
	}
	for glob, name := range map[string]string{"src/**/*.*": "src/a/b.go", "config/*.env": "config/a.env", "**/.env": "a/.env", ".github/**": ".github/a/b", ".*": ".env"} {
		try(t, row, []string{"allow edit; " + glob}, trial{edit(name), model.Allow})
	}
}

func TestAStarCoversNothingThatDeletesWritesOrRuns(t *testing.T) {
	for start, byVerdict := range map[string]map[model.Verdict][]string{
		"find":               {model.Allow: {". -name '*.go' -depth"}, toAPerson: {". -delete", ". -exec ./x ';'", ". -fprint f"}},
		"git diff":           {model.Allow: {"--stat HEAD~1 -- a"}, toAPerson: {"--output=f", "--outp f", "--ext-diff"}},
		"go test":            {model.Allow: {"-count=1 -cover -run X ./..."}, toAPerson: {"-exec ./x .", "--toolexec=./x", "-test.coverprofile=f", "-o f"}},
		"rg":                 {model.Allow: {"--pretty -n x"}, toAPerson: {"--pre ./x a", "--pre=./x"}},
		"git push":           {model.Allow: {"-u origin main", "origin HEAD:main"}, toAPerson: {"origin +main", "origin :main", "--mirror", "-uf", "--forc", "-d origin a"}},
		"git push --force":   {model.Allow: {"origin main"}, toAPerson: {"--mirror"}},
		"git":                {model.Allow: {"status", "-C a log -c"}, toAPerson: {"-c core.pager=./x log", "-C a push -f", "reset --hard", "branch -D a"}},
		"sed -n":             {model.Allow: {"1,20p src/web.go", "'s/a/b/gp' a", "-e /x/p a"}, toAPerson: {"-i s/a/b/ a", "'w out' a", "'s/a/b/e' a", "-e 1p -e '1e ./x' a", "-e1e a"}},
		"timeout 60":         {toAPerson: {"rm x"}},
		"timeout 60 go test": {model.Allow: {"./..."}, toAPerson: {"-exec ./x"}},
		"python3":            {model.Allow: {"a.py"}, toAPerson: {"-c 'print(1)'"}},
		"python3 -m pytest":  {model.Allow: {"-m slow -x"}, toAPerson: {"--basetemp=src"}},
		"make test":          {model.Allow: {"-j4"}, toAPerson: {"SHELL=./x", "-f other"}},
		"sort":               {model.Allow: {"-rn a"}, toAPerson: {"-ro out a"}},
		"uniq":               {model.Allow: {"-c a"}, toAPerson: {"a out"}},
		"ruff check":         {model.Allow: {"."}, toAPerson: {"--fix ."}},
	} {
		for want, rests := range byVerdict {
			for _, rest := range rests {
				command := start + " " + rest
				try(t, row, []string{"allow bash; $ " + start + " *"}, trial{bash(command), want})
				try(t, row, []string{"allow bash; $ " + command}, trial{bash(command), model.Allow})
			}
		}
	}
}

func TestAnAllowIsForItsToolAndNoLookAlike(t *testing.T) {
	custom := func(name, input string) model.Call {
		c := call(name, input)
		c.Custom = true
		return c
	}
	const ls = `{"command":"ls"}`
	try(t, row, []string{"allow bash; $ ls", "allow deploy; $ ls", "allow ops/run; $ ls"},
		trial{custom("bash", ls), toAPerson}, trial{custom("BASH", ls), toAPerson}, trial{custom("baſh", ls), toAPerson}, trial{call("baſh", ls), toAPerson},
		trial{call("BASH", ls), toAPerson}, trial{custom("ops/run", ls), toAPerson}, trial{custom("deploy", ls), model.Allow})
	try(t, row, []string{"allow Bash; $ ls"}, trial{bash("ls"), model.Allow})
}

func TestARelativeGlobStartsFromTheSessionsDirectory(t *testing.T) {
	try(t, inShop(), []string{"allow edit; **/*.py"},
		trial{edit("/srv/shop/tax/a.py"), model.Allow}, trial{edit("a.py"), model.Allow}, trial{edit("../shop/a.py"), model.Allow},
		trial{edit("/srv/shopping/a.py"), toAPerson}, trial{edit("../a.py"), toAPerson}, trial{edit("/srv/shop/.venv/a.py"), toAPerson})
	try(t, inShop(), []string{"allow edit; /srv/shop/src/**"}, trial{edit("src/a.py"), model.Allow})
	try(t, row, []string{"allow edit; **/*.py"}, trial{edit("/srv/shop/a.py"), toAPerson})
}

func TestTheManualsRulesMatchWhatAgentsSend(t *testing.T) {
	status := func(rest string) model.Call { return call("bash", `{"command":"git status -s",`+rest+`}`) }
	change := func(second string) model.Call {
		return call("edit", `{"changes":[{"file_path":"/srv/shop/a.txt","old_string":"a","new_string":"b"},`+second+`]}`)
	}
	try(t, inShop(), []string{"allow bash; $ git status *", "allow edit; *.txt"},
		trial{status(`"cwd":"/srv/shop"`), model.Allow}, trial{status(`"cwd":"/srv/shop/a","description":"x"`), model.Allow}, trial{status(`"workdir":"a"`), model.Allow},
		trial{status(`"cwd":"/srv"`), toAPerson}, trial{status(`"cwd":"/srv/shop/../other"`), toAPerson}, trial{status(`"cwd":"~"`), toAPerson}, trial{status(`"cwd":7`), toAPerson},
		trial{status(`"earlier_input":{"command":"git status -s","cwd":"/srv/shop"}`), model.Allow},
		trial{status(`"earlier_input":{"command":"rm x"}`), toAPerson}, trial{status(`"earlier_input":{"cwd":"/"}`), toAPerson}, trial{status(`"earlier_input":{"env":"x"}`), toAPerson},
		trial{call("edit", `{"filepath":"/srv/shop/a.txt","diff":"x","earlier_input":{"filePath":"/srv/shop/a.txt","oldString":"a","newString":"b"}}`), model.Allow},
		trial{change(`{"file_path":"/srv/shop/b.txt"}`), model.Allow}, trial{change(`{"file_path":"/srv/shop/b.go"}`), toAPerson}, trial{change(`"b.go"`), toAPerson},
		trial{change(`{"file_path":"b.txt","deleted":true}`), toAPerson}, trial{change(`{"file_path":"b.txt","move_to":"c.txt"}`), toAPerson},
		trial{change(`{"file_path":"b.txt","mode":"755"}`), toAPerson})
	try(t, row, []string{"allow bash; $ git status *"}, trial{status(`"cwd":"/srv/shop"`), toAPerson})
}

func TestADraftOfSeveralFilesCoversThoseAlone(t *testing.T) {
	patch := call("edit", `{"changes":[{"file_path":"/srv/shop/{a}.txt","new_string":"b"},{"file_path":"/srv/shop/b","move_to":"/srv/shop/c"}]}`)
	r, err := rules.Draft(inShop(), patch, model.Allow, now)
	testkit.Must(t, err)
	for name, want := range map[string]bool{"{a}.txt": true, "c": true, "a.txt": false, "d": false} {
		_, allowed := rules.Compile(r).Decide(inShop(), edit(name), now)
		testkit.Equal(t, allowed, want)
	}
}

func TestATesterNamesTheRulesThatMatchedNothing(t *testing.T) {
	tester := rules.Tester{Rules: []rules.Rule{rule("allow bash; $ git *"), rule("deny bash; $ git log *"), rule("deny raed; secrets"), rule("allow bash; $ ls")}}
	tester.Try(row, wiretest.Log("call a bash ask git log"), now)
	unmatched := tester.Unmatched()
	if len(unmatched) != 2 || unmatched[0].Tool != "raed" || unmatched[1].Command != "ls" {
		t.Errorf("got %+v", unmatched)
	}
}
