package rules_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/setup/config"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/model"
)

var denyCases = flag.Int("deny-cases", 3000, "how many commands the deny property tries")

// toAPerson stands for no verdict.
const toAPerson model.Verdict = ""

// allowing returns the narrowest rule that would allow a command, however it is written.
func allowing(command string) rules.Rule {
	return rules.Rule{Verdict: model.Allow, Tool: "bash", Input: rules.Fields{"command": command}}
}

func TestADenyAppliesMightApplyOrLeavesTheAllowAlone(t *testing.T) {
	for pattern, byVerdict := range map[string]map[model.Verdict][]string{
		"git commit *": {
			model.Deny:  {"git -C /srv/app commit -m x", "git --no-pager commit", "git -c a=b --git-dir=x -P commit"},
			toAPerson:   {"git log commit", "ssh host git commit", "git -c alias.c=commit c", "git $VERB", "git comm*", "GIT commit", "xargs git", "git '"},
			model.Allow: {"git status", "git -C /srv/app log", "svn commit", "git commit-graph write"},
		},
		"git push --force *": {
			model.Deny:  {"git push origin main --force", "git --no-pager push -v --force=true"},
			toAPerson:   {"git push --forc", "git push --force-with-lease", "git push -4f", "git rebase -x 'git push --force'", `sh -c 'git push $F'`},
			model.Allow: {"git push origin main", "git push -u origin --follow-tags", "git fetch --force"},
		},
		"rm -rf *": {
			model.Deny:  {"rm -fr x", "rm -r -f x", "rm x -vfr", "rm -r x -f"},
			toAPerson:   {"rm -Rf x", "rm --recursive --force x", "docker exec c rm -rf x"},
			model.Allow: {"rm -r x", "rm -f x", "rm x"},
		},
		"kubectl -n prod delete *": {
			model.Deny:  {"kubectl --context c -n prod delete pod"},
			toAPerson:   {"kubectl delete pod -n prod", "kubectl -nprod delete pod", "kubectl --namespace=prod delete pod"},
			model.Allow: {"kubectl -n test delete pod", "kubectl -n prod get pod"},
		},
		"deploy --env=prod": {
			model.Deny:  {"deploy --env prod", "deploy -v --env=prod --wait 5"},
			toAPerson:   {"deploy --env=prod web"},
			model.Allow: {"deploy --env=test"},
		},
		"find -delete *": {
			model.Deny:  {"find . -name x -delete"},
			model.Allow: {"find . -name '*.go'"},
		},
	} {
		for want, commands := range byVerdict {
			for _, command := range commands {
				if got := verdict(bash(command), allowing(command), onCommand(model.Deny, pattern)); got != want {
					t.Errorf("deny %q gives %q for %q, want %q", pattern, got, command, want)
				}
			}
		}
	}
}

func TestNoAllowAnswersWhereADenyCannotBeRuledOut(t *testing.T) {
	anyFile, noSecrets := onPath(model.Allow, "**"), onPath(model.Deny, "/shop/secrets/**")
	testkit.Equal(t, verdict(edit("secrets/key"), anyFile, noSecrets), toAPerson)
	testkit.Equal(t, verdict(edit("src/main.go"), anyFile, noSecrets), model.Allow)

	noRm := onCommand(model.Deny, "rm *")
	anyArgv := rules.Rule{Verdict: model.Allow, Tool: "bash", Input: rules.Fields{"argv": "*"}}
	testkit.Equal(t, verdict(call("bash", `{"argv":["rm","x"]}`), anyArgv, noRm), toAPerson)
	long := "echo " + strings.Repeat("x", 16<<10) + "; r''m x"
	testkit.Equal(t, verdict(bash(long), allowing(long), noRm), toAPerson)

	noRm.Agent = "intern"
	_, decided := rules.Compile(allowing("rm x"), noRm).Decide(&model.Row{}, bash("rm x"), now)
	testkit.Equal(t, decided, false)
}

// commandMaker writes a deny, and then a command that does what it forbids.
type commandMaker struct{ *rand.Rand }

func (m commandMaker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

func (m commandMaker) some(most int, choices ...string) []string {
	m.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return choices[:m.IntN(most+1)]
}

// forbidden returns a pattern, and the words of a command that has them among other flags.
func (m commandMaker) forbidden() (pattern string, words []string) {
	program, operands := m.pick("git", "kubectl", "rm", "my-tool"), m.some(3, "push", "delete", "prod", "/srv", "a.b")
	letters, long := m.some(3, "f", "r", "D", "9"), m.some(2, "--force", "--all", "--mode=hard")
	parts := slices.Concat([]string{program}, operands, long)
	if len(letters) > 0 {
		parts = append(parts, "-"+strings.Join(letters, m.pick("", " -")))
	}
	pattern = strings.Join(parts, " ")
	if m.IntN(2) == 0 {
		pattern += " *"
		operands = append(operands, m.some(2, "origin", "main")...)
	}

	// A group is a flag with its value, which nothing may come between.
	groups := slices.Concat(long, m.some(4, "-C /srv/app", "--no-pager", "-v", "--jobs=4", "-c push", "--output json", "-xyz"))
	letters = append(letters, m.some(2, "4", "q")...)
	m.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
	for joined := range slices.Chunk(letters, 1+m.IntN(4)) {
		groups = append(groups, "-"+strings.Join(joined, ""))
	}
	args := operands
	for _, group := range groups {
		args = slices.Insert(args, m.IntN(len(args)+1), group)
	}
	return pattern, strings.Fields(m.pick("", "/usr/bin/") + program + " " + strings.Join(args, " "))
}

// spell quotes each word in some way that leaves it the same to the shell.
func (m commandMaker) spell(words []string) string {
	spelled := make([]string, len(words))
	for i, word := range words {
		at := m.IntN(len(word))
		spelled[i] = m.pick(word, word, "'"+word+"'", `"`+word+`"`, word[:at]+"''"+word[at:], word[:at]+`\`+word[at:])
	}
	return strings.Join(spelled, m.pick(" ", "  ", "\t"))
}

func quoted(command string) string { return "'" + strings.ReplaceAll(command, "'", `'"'"'`) + "'" }

func TestADenyHoldsWhateverFlagsSurroundItsWords(t *testing.T) {
	for seed := range uint64(*denyCases) {
		m := commandMaker{rand.New(rand.NewPCG(seed, 0))}
		pattern, words := m.forbidden()
		deny := onCommand(model.Deny, pattern)
		testkit.Must(t, deny.Check())

		command := m.spell(words)
		seen := m.pick(command, "cd x && "+command, command+" | tee log", "echo $("+command+")", "sudo -u root "+command, "sh -c "+quoted(command))
		if got := verdict(bash(seen), allowing(seen), deny); got != model.Deny {
			t.Fatalf("seed %d: deny %q gives %q for %q", seed, pattern, got, seen)
		}

		// Here the text may not prove that the deny applies, but it cannot rule that out.
		expanded, shuffled := slices.Clone(words), slices.Clone(words)
		expanded[m.IntN(len(words))] = m.pick("$X", `"$(cat x)"`, "*", "{a,b}")
		m.Shuffle(len(words)-1, func(i, j int) { shuffled[i+1], shuffled[j+1] = shuffled[j+1], shuffled[i+1] })
		hidden := m.pick("ssh host "+command, "make RUN="+quoted(command), strings.Join(expanded, " "), m.spell(shuffled),
			"sh -c "+quoted(strings.Join(expanded, " ")), "sh -c "+quoted("sh -c "+quoted("eval "+quoted("eval "+quoted(command)))))
		testkit.Equal(t, verdict(bash(hidden), allowing(hidden)), model.Allow)
		if verdict(bash(hidden), allowing(hidden), deny) == model.Allow {
			t.Fatalf("seed %d: deny %q lets %q be allowed", seed, pattern, hidden)
		}

		other := strings.Join(append([]string{"ls"}, words[1:]...), " ")
		if got := verdict(bash(other), allowing(other), deny); got != model.Allow {
			t.Fatalf("seed %d: deny %q gives %q for another program's %q", seed, pattern, got, other)
		}
	}
}

func TestTheSharedCaseOfDeniesWithFlags(t *testing.T) {
	stem := testkit.Root(t, "..", "shared", "cases", "deny-with-flags")
	if _, err := os.Stat(stem + ".yml"); err != nil {
		t.Skip("the case is not beside this checkout, in ../shared/cases")
	}
	cfg, err := config.Load(stem+".yml", true)
	testkit.Must(t, err)
	row, log := logtest.Open(t, feed.Files{Paths: []string{stem + ".jsonl"}})
	var deniedBy []string
	for _, trial := range (&rules.Tester{Rules: cfg.Rules}).Try(row, log, now) {
		deniedBy = append(deniedBy, trial.Rule.Value)
	}
	testkit.Equal(t, deniedBy, []string{"no-commit", "no-commit", "no-force", "no-f"})
}

func TestATitleIsNeverACommand(t *testing.T) {
	for _, c := range []struct {
		input string
		allow rules.Rule
	}{
		{`{"title":"Bash"}`, rules.Rule{Input: rules.Fields{"title": "Bash"}}},
		{`{"title":"ls","description":"rm x"}`, rules.Rule{Input: rules.Fields{"title": "ls", "description": "*"}}},
		{`{"title":"Edit","file_path":"a"}`, rules.Rule{Path: "a", Input: rules.Fields{"title": "*"}}},
		{`{"command":"Bash","description":"rm x"}`, rules.Rule{Command: "Bash"}},
	} {
		titled := call("bash", c.input)
		c.allow.Verdict, c.allow.Tool = model.Allow, "bash"
		testkit.Must(t, c.allow.Check())
		testkit.Equal(t, verdict(titled, c.allow), toAPerson)
		testkit.Equal(t, verdict(titled, rules.Rule{Verdict: model.Deny, Tool: "bash"}), model.Deny)
		for _, want := range []model.Verdict{model.Allow, model.Deny} {
			if r, err := rules.Draft(row, titled, want, now); err == nil {
				t.Errorf("drafted %+v", r)
			}
		}
	}
	issue := call("create_issue", `{"title":"Fix the cart"}`)
	issue.Server = "tracker"
	_, err := rules.Draft(row, issue, model.Allow, now)
	testkit.Must(t, err)
}

func TestNextExpiryIsTheEarliestStillToCome(t *testing.T) {
	expiring := func(in time.Duration) rules.Rule {
		return rules.Rule{Verdict: model.Deny, Tool: "x", Expires: now.Add(in)}
	}
	set := rules.Compile(expiring(-time.Hour), expiring(2*time.Hour), onCommand(model.Allow, "ls"), expiring(time.Hour))
	testkit.Equal(t, set.NextExpiry(now), now.Add(time.Hour))
	testkit.Equal(t, set.NextExpiry(now.Add(2*time.Hour)), time.Time{})
}

func TestARelativeNameMayLieUnderTheStarsOfAnAbsoluteDeny(t *testing.T) {
	allow := onPath(model.Allow, "**")
	for glob, name := range map[string]string{"/shop/**/*.pem": "src/keys/a.pem", "/home/*/keys/**": "user/keys/a"} {
		deny := onPath(model.Deny, glob)
		if got := verdict(edit(name), allow, deny); got != toAPerson {
			t.Errorf("with a deny of %s, %s gets %q", glob, name, got)
		}
		if got := verdict(edit("src/a.go"), allow, deny); got != model.Allow {
			t.Errorf("with a deny of %s, src/a.go gets %q", glob, got)
		}
	}
}

func TestADenyOnAPathLeavesToAPersonAToolWhosePathCannotBeRead(t *testing.T) {
	for _, tt := range []struct {
		denied, called string
		want           model.Verdict
	}{
		{"*", "edit", toAPerson},
		{"upload", "upload", toAPerson},
		{"*", "upload", model.Allow},
	} {
		deny := rules.Rule{Verdict: model.Deny, Tool: tt.denied, Path: "**/.env"}
		allow := rules.Rule{Verdict: model.Allow, Tool: tt.called, Input: rules.Fields{"n": "1"}}
		if got := verdict(call(tt.called, `{"n":1}`), deny, allow); got != tt.want {
			t.Errorf("a deny of %s gives %q for %s, want %q", tt.denied, got, tt.called, tt.want)
		}
	}
}
