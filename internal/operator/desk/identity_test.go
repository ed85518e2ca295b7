package desk_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/operator/decisions"
	"blaiseboard/internal/operator/desk"
	"blaiseboard/internal/operator/rules"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

var (
	staging    = desk.Source{Name: "app", ID: model.RunnerID("staging"), Project: "app"}
	production = desk.Source{Name: "app-2", ID: model.RunnerID("production"), Project: "app", Namesakes: true}
)

func on(source desk.Source, row *model.Row) *model.Row {
	row.Source, row.SourceID = source.Name, source.ID
	return row
}

func withDrafts(t *testing.T, drafts []rules.Rule, sources ...desk.Source) *rig {
	return start(t, desk.Options{Sources: sources, DraftsPath: marksFile(t), LoadRules: func(string) ([]rules.Rule, error) { return drafts, nil }})
}

func drafted(rule rules.Rule, name string, id model.SourceID) rules.Rule {
	rule.Source, rule.SourceID = name, id
	return rule
}

func TestAnOldDraftWhoseNameFitsTwoRunners(t *testing.T) {
	t.Parallel()
	hasTwin := staging
	hasTwin.Namesakes = true
	const denies = "deny app-2-rm c by keep:Ask first.,deny app-rm c by keep:Ask first."
	for name, c := range map[string]struct {
		named   string
		picked  model.SourceID
		sources []desk.Source
		want    string
	}{
		"alone":             {"app", "", []desk.Source{staging}, "allow app-ls c by list:,deny app-rm c by keep:Ask first."},
		"beside the other":  {"app", "", []desk.Source{staging, production}, denies},
		"by its number":     {"app-2", "", []desk.Source{hasTwin, production}, denies},
		"the other is down": {"app", "", []desk.Source{hasTwin}, "deny app-rm c by keep:Ask first."},
		"a person picked":   {"app", production.ID, []desk.Source{hasTwin, production}, "allow app-2-ls c by list:," + denies},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := withDrafts(t, []rules.Rule{drafted(allowLs, c.named, c.picked), drafted(denyRm, c.named, "")}, c.sources...)
			for _, s := range c.sources {
				r.show(on(s, asking(s.Name+"-ls", "ls")), on(s, asking(s.Name+"-rm", "rm x")))
			}
			testkit.Must(t, r.stop())
			r.expect(&r.commands, strings.Split(c.want, ",")...)
			if !strings.HasPrefix(c.want, "allow") {
				testkit.Contains(t, r.TakeProblem(), "several runners", string(staging.ID)+" for app")
			}
		})
	}
}

func TestAnOldAllowStopsWhenANamesakeStarts(t *testing.T) {
	t.Parallel()
	r := withDrafts(t, []rules.Rule{drafted(allowLs, "app", "")}, staging)
	r.show(on(staging, asking("before", "ls")))
	r.AddSource(production)
	r.show(on(staging, asking("after", "ls")), on(production, asking("other", "ls")))
	testkit.Must(t, r.stop())
	r.expect(&r.commands, "allow before c by list:")
}

func TestANewKeyKeepsDeniesNotesAndMarksButNoAllow(t *testing.T) {
	t.Parallel()
	before, after := desk.Source{Name: "hosted", ID: model.HostedID("u", "", "old")}, desk.Source{Name: "hosted", ID: model.HostedID("u", "", "new")}
	path, row := marksFile(t), on(before, wiretest.Row("s"))
	first := start(t, desk.Options{MarksPath: path, Sources: []desk.Source{before}})
	first.AddNote(row, "mine")
	first.SetDismissed("hosted/s/failure/1", true)
	testkit.Must(t, first.stop())

	r := start(t, desk.Options{
		MarksPath: path, Sources: []desk.Source{after}, Rules: []rules.Rule{drafted(allowLs, "hosted", before.ID), drafted(denyRm, "hosted", before.ID)},
	})
	r.show(on(after, asking("a", "ls")), on(after, asking("b", "rm x")))
	testkit.Must(t, r.stop())
	r.expect(&r.commands, "deny b c by keep:Ask first.")
	testkit.Equal(t, fmt.Sprint(r.Notes(row.Key()), r.Dismissed("hosted/s/failure/1")), "[mine] true")
}

// The samples' marks are old, so the first write would forget them. Their days are moved up for this test.
func TestMarksOfEveryVersionFollowTheirSourceToAnotherName(t *testing.T) {
	t.Parallel()
	yesterday := time.Now().AddDate(0, 0, -1).UTC().Format(time.DateOnly)
	finish, err := time.Parse(time.RFC3339, yesterday+"T09:00:00.001Z")
	testkit.Must(t, err)
	for version := 1; version <= 3; version++ {
		path := testkit.Write(t, "desk.json", anyDay.ReplaceAllString(testkit.Read(t, fmt.Sprintf("testdata/desk-v%d.json", version)), yesterday))
		open := func(name string, id model.SourceID) (*rig, string) {
			source := desk.Source{Name: name, ID: id}
			r := start(t, desk.Options{MarksPath: path, Sources: []desk.Source{source}})
			return r, fmt.Sprint(!r.Unseen(on(source, finished("seen", finish))), !r.SnoozedUntil(name+"/s/call/c").IsZero(),
				r.Dismissed(name+"/d/call/c"), len(r.Notes(model.SessionKey{Source: name, ID: "s"})))
		}
		want := "true true true 1"
		if version == 1 {
			want = "true true false 0"
		}
		const id = "runner-0123456789abcdef"
		_, got := open("test", id)
		testkit.Equal(t, got, want)
		renamed, got := open("a/b", id)
		testkit.Equal(t, got, want)
		_, got = open("test", model.RunnerID("another"))
		if version == 3 {
			testkit.Equal(t, got, "false false false 0")
		}

		renamed.SetDismissed("a/b/d/call/c", false)
		testkit.Must(t, renamed.stop())
		if again, _ := open("test", id); again.Dismissed("test/d/call/c") {
			t.Errorf("version %d: a dismissal that was taken back was migrated again", version)
		}
	}
}

func TestAVerdictHasItsAuthorOnlyAtItsOwnSource(t *testing.T) {
	t.Parallel()
	r := start(t, desk.Options{Sources: []desk.Source{staging, production}})
	cmd := model.Command{Action: model.ActionAllow, Call: "c"}
	r.Add(decisions.Of(cmd, on(staging, asking("s", "ls")), nil, "ops", time.Now()))
	testkit.Equal(t, fmt.Sprint(r.GivenBy(model.SessionKey{Source: "app", ID: "s"}, "c")), "ops")
	testkit.Equal(t, fmt.Sprint(r.GivenBy(model.SessionKey{Source: "app-2", ID: "s"}, "c")), "")
}
