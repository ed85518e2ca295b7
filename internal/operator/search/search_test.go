package search_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"blaiseboard/internal/history/archive"
	"blaiseboard/internal/history/words"
	"blaiseboard/internal/operator/search"
	"blaiseboard/internal/operator/search/archived"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// fleet holds the same sessions twice: as logs that are scanned, and in an archive that has an index.
type fleet struct {
	tb      testing.TB
	logs    search.Logs
	archive *archive.Archive
}

// bury adds newer events than any other, so that those are found through the index and not by reading the newest.
func (f *fleet) bury() {
	row := wiretest.Row("burial", "running")
	row.Title = ""
	var log model.Events
	for n := range 500 {
		log = append(log, wiretest.Event(60_000+n, "thinking"))
	}
	f.logs.Add(row, log)
	testkit.Must(f.tb, f.archive.Save(f.tb.Context(), []*archive.Update{updateOf(row, log)}))
}

func newFleet(tb testing.TB) *fleet {
	kept := archive.New(archive.Config{Path: filepath.Join(tb.TempDir(), "archive.db"), MaxAge: 100 * 365 * 24 * time.Hour})
	tb.Cleanup(kept.Close)
	return &fleet{tb: tb, archive: kept}
}

func updateOf(row *model.Row, log model.Log) *archive.Update {
	summary, _ := json.Marshal(row.Summary)
	return &archive.Update{
		Session: archive.Session{Key: row.Key(), Summary: summary, LastEvent: row.LastEvent},
		Heading: words.OfSession(row.Title, row.Agent, row.Metadata), Log: log, SubAgents: row.HasThreadLogs(),
	}
}

func (f *fleet) add(id, metadata string, lines ...string) {
	row, log := wiretest.Row(id, lines...), model.Log(wiretest.Log(lines...))
	row.Metadata, row.Unread = metadata, lines == nil
	if row.Unread {
		log = nil
	}
	f.logs.Add(row, log)
	testkit.Must(f.tb, f.archive.Save(f.tb.Context(), []*archive.Update{updateOf(row, log)}))
}

// find fails unless the index and the scan agree.
func (f *fleet) find(text string) (hits string, result search.Result) {
	f.tb.Helper()
	query, err := search.Parse(text, wiretest.Epoch.Add(time.Hour))
	if err != nil {
		return err.Error(), result
	}
	var answers []string
	for _, corpus := range []search.Corpus{&f.logs, archived.Corpus{Archive: f.archive}} {
		result, err = search.Run(f.tb.Context(), corpus, query, 0)
		testkit.Must(f.tb, err)
		var places []string
		for _, hit := range result.Hits {
			places = append(places, hit.Row.ID+"/"+hit.Event)
		}
		slices.Sort(places)
		answers = append(answers, strings.Join(places, " "))
	}
	if answers[0] != answers[1] {
		f.tb.Fatalf("for %q a scan finds [%s], and the index [%s]", text, answers[0], answers[1])
	}
	return answers[0], result
}

func sampleFleet(tb testing.TB) *fleet {
	f := newFleet(tb)
	f.add("a", `{"Team":"payments","ticket":"OPS-42"}`, "running", "message Run the Migration, bitte: Größe 数据库连接",
		`call c1 edit allow {"input":{"file_path":"db/0042_add_index.sql","new_string":"CREATE\nINDEX"}}`, "result c1 permission denied => retry", "idle end_turn")
	f.add("b", "", "running", "says denied permission to migrate AND near", "call c2 bash ask psql -f db/0042_add_index.sql",
		"error model_overloaded_error exhausted the gateway timed out", "session.thread_created thread=child")
	f.add("unread", "")
	f.bury()
	return f
}

func TestWhatATermFinds(t *testing.T) {
	f := sampleFleet(t)
	for text, want := range map[string]string{
		"migr": "a/e2 b/e2", "MIGRATION": "a/e2", "igration": "", "GRÖSSE": "a/e2", "据库": "a/e2", "库据": "",
		"index create": "a/c1", "nindex": "", "file_path": "", "gateway": "b/e4", "overloaded": "b/e4",
		"permission denied": "a/e4 b/e2", `"permission den"`: "a/e4", "“permission den”": "a/e4", "denied !retry": "b/e2",
		"payments": "a/", "ops-42": "a/", "meta:team=Payments": "a/", "meta:ticket migr": "a/e2", "!meta:team migr": "b/e2", "meta:team=pay": "",
		"file:0042_add_index.sql": "a/c1 b/c2", "file:db/0042 gateway": "b/e4", "file:index.sq tool:bash": "b/c2", "file:other.sql": "",
		"migr state:finished": "a/e2", "migr source:other": "", "migr since:2h": "a/e2 b/e2", "migr since:30m": "",
		"=>": "a/e4", "AND": "b/e2", "NEAR(": "b/e2", "migr OR gateway": "", "migr*": "a/e2 b/e2", "words:migr": "", `"`: "a/ b/ burial/ unread/", "'; DROP TABLE blocks; --": "",
		"since:soon":                `since: takes a duration such as 24h or 7d, or a date such as 2026-12-01, not "soon"`,
		strings.Repeat("word ", 40): "a search takes at most 32 terms, in 4096 bytes",
	} {
		if got, _ := f.find(text); got != want {
			t.Errorf("%.30s: got [%s], want [%s]", text, got, want)
		}
	}
	_, result := f.find(`"denied =>"`)
	testkit.Equal(t, fmt.Sprintf("%q %s", result.Hits[len(result.Hits)-1].Snippet.Match, result.Gaps), `"denied" 1 session not covered, nor the sub-agents of 1 session`)
}

func TestTheIndexFindsExactlyWhatAScanDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	pieces := strings.Fields(`a B ab ß SS ſ İ ı é e` + "\u0301" + ` Σ ς 数 据 ก ั 7 ٣ ǅ ﬁ _ - . * ^ : ( ) + ' 🙂 AND OR NOT ` + strings.Repeat("x", 47))
	text := func(most int) string {
		var b strings.Builder
		for range 1 + random.IntN(most) {
			b.WriteString(pieces[random.IntN(len(pieces))] + []string{"", " "}[random.IntN(2)])
		}
		return b.String()
	}
	f, found := newFleet(t), 0
	for session := range 10 {
		var lines []string
		for range 10 {
			lines = append(lines, "says "+text(30))
		}
		f.add(fmt.Sprint("s", session), "", lines...)
	}
	for search := range 400 {
		if search == 100 {
			f.bury()
		}
		if hits, _ := f.find(text(3)); hits != "" {
			found++
		}
	}
	if found < 100 {
		t.Errorf("only %d searches found anything", found)
	}
}

func FuzzSearch(fuzz *testing.F) {
	fuzz.Add(`"permission den" !x file:a since:1d meta:a=b cost>2`)
	f := sampleFleet(fuzz)
	fuzz.Fuzz(func(t *testing.T, text string) {
		f.tb = t
		_, result := f.find(text)
		for _, hit := range result.Hits {
			if utf8.ValidString(text) && !utf8.ValidString(hit.Snippet.String()) {
				t.Errorf("a snippet is cut inside a character: %q", hit.Snippet)
			}
		}
	})
}

func TestASnippetStartsAtAWord(t *testing.T) {
	for said, want := range map[string]string{
		"Wrote docs/incidents/double-charges.md":                         "Wrote docs/incidents/double-",
		"The cause was another idempotency key on retried charges":       "…idempotency key on retried ",
		"sha256:0123456789abcdef0123456789abcdef0123456789abcdef charge": "…9abcdef0123456789abcdef ",
	} {
		f := newFleet(t)
		f.add("s", "", "says "+said)
		_, result := f.find("charge")
		testkit.Equal(t, result.Hits[0].Snippet.Before, want)
	}
}

func TestAHitBesideBytesThatAreNoTextHasASnippet(t *testing.T) {
	junk := strings.Repeat("\x80", 200)
	e, err := model.Decode([]byte(`{"id":"e","type":"agent.message","content":"` + junk + `needle` + junk + `"}`))
	testkit.Must(t, err)
	var logs search.Logs
	logs.Add(wiretest.Row("s", "running"), model.Events{e})
	query, err := search.Parse("needle", wiretest.Epoch)
	testkit.Must(t, err)
	result, err := search.Run(t.Context(), &logs, query, 0)
	testkit.Must(t, err)
	testkit.Equal(t, result.Hits[0].Snippet.Match, "needle")
}

// overlappingFleet has sessions that ran at the same time, with many events in the same second.
func overlappingFleet(tb testing.TB, random *rand.Rand) *fleet {
	lines := []string{"thinking", "says needle", `call c edit allow {"input":{"file_path":"needle.go"}}`}
	f := newFleet(tb)
	for session := range 8 {
		var log model.Events
		for n := range 10 {
			at := wiretest.Epoch.Add(time.Duration(random.IntN(40+5*session)) * time.Second / 4)
			line := strings.Replace(lines[random.IntN(len(lines))], "call c", fmt.Sprint("call c", n), 1)
			e, err := model.Decode(wiretest.Raw(fmt.Sprint("e", n), at, line))
			testkit.Must(tb, err)
			log = append(log, e)
		}
		row := wiretest.Row(fmt.Sprint("s", session), "running")
		row.LastEvent = slices.MaxFunc(log, func(a, b model.Event) int { return a.At.Compare(b.At) }).At
		if session%3 == 0 {
			row.Title = "needle"
		}
		f.logs.Add(row, log)
		testkit.Must(tb, f.archive.Save(tb.Context(), []*archive.Update{updateOf(row, log)}))
	}
	return f
}

func TestALimitedSearchGivesTheNewestHits(t *testing.T) {
	for seed := range uint64(4) {
		f := overlappingFleet(t, rand.New(rand.NewPCG(2, seed)))
		if seed%2 == 1 {
			f.bury()
		}
		for _, text := range []string{"needle", "file:needle.go", "source:test"} {
			query, err := search.Parse(text, wiretest.Epoch)
			testkit.Must(t, err)
			all, _ := firstHits(t, &f.logs, query, 0)
			testkit.Equal(t, len(all) >= 8, true)
			for _, corpus := range []search.Corpus{&f.logs, archived.Corpus{Archive: f.archive}} {
				for limit := 1; limit <= len(all); limit++ {
					if got, more := firstHits(t, corpus, query, limit); !slices.Equal(got, all[:limit]) || more != (limit < len(all)) {
						t.Fatalf("seed %d, %s in %T, limit %d: got %v and more %v, of %v", seed, text, corpus, limit, got, more, all)
					}
				}
			}
		}
	}
}

func firstHits(t *testing.T, corpus search.Corpus, query search.Query, limit int) (places []string, more bool) {
	result, err := search.Run(t.Context(), corpus, query, limit)
	testkit.Must(t, err)
	for _, hit := range result.Hits {
		places = append(places, hit.Row.ID+"/"+hit.Event)
	}
	return places, result.More
}
