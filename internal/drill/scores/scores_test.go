package scores_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/drill/scores"
	"blaiseboard/internal/testkit"
)

func parse(tb testing.TB, text string) []drill.Results {
	tb.Helper()
	sittings, err := scores.Parse([]byte(text))
	testkit.Must(tb, err)
	return sittings
}

// everyFrozenFile gives the sittings of both versions of results and of progress.
func everyFrozenFile(tb testing.TB) (text string) {
	for _, path := range []string{"testdata/results-v1.json", "testdata/results-v2.json", "../testdata/progress-v1.json", "../testdata/progress-v2.json"} {
		text += testkit.Read(tb, path)
	}
	return text
}

func report(sittings []drill.Results) string {
	lines := scores.Report(scores.People(sittings), time.UTC)
	return strings.Join(lines[:len(lines)-2], "\n")
}

func TestFrozenResultsOpenWhole(t *testing.T) {
	for _, name := range []string{"results-v1.json", "results-v2.json"} {
		text := strings.TrimSpace(testkit.Read(t, "testdata/"+name))
		sitting := parse(t, text)[0]
		if sitting.Version == 0 {
			sitting.Kinds = nil // They are worked out from the answers.
		}
		if written, _ := json.Marshal(sitting); string(written) != text {
			t.Errorf("%s is read as %s", name, written)
		}
	}
}

func TestAClassAndAHistory(t *testing.T) {
	// The same sitting twice counts once.
	sittings := parse(t, everyFrozenFile(t)+testkit.Read(t, "testdata/results-v2.json"))
	sittings[0].Trainee, sittings[2].Trainee = "second", "second"
	const class = `TRAINEE  SAT  CAUGHT   FALSE ALARMS  TIME   STOPS    QUESTIONS  PRACTICE
first    2    0/1 0%   0/1 0%        8.0 s  6/7 86%  8/8 100%   3/4 75%
second   2    2/4 50%  1/16 6%       3.5 s  5/8 62%  -          -

Over time, oldest first (▁ is 0%, █ is 100%)
          caught  false alarms  stops  questions  practice
  first   ▁       ▁             ▇█     █          ▆
  second  ▅▅      ▂▁            ▅▆     -          -
`
	if got := report(sittings); !strings.HasPrefix(got, class) || !strings.Contains(got, "second  logs: interrupted") {
		t.Errorf("got\n%s", got)
	}
	const history = `first: 1 sitting

DATE         COURSE       CAUGHT  FALSE ALARMS  TIME   STOPS
2026-12-09*  night-shift  0/1 0%  0/1 0%        8.0 s  1/1 100%
* left before the end

Most missed
  calls: runs a changed file  missed 1 of 1
`
	if got := report(sittings[1:2]); got != history {
		t.Errorf("got\n%s", got)
	}
}

func TestResultsReadTheSameHoweverTheyAreSaved(t *testing.T) {
	text := testkit.Read(t, "testdata/results-v2.json")
	var indented bytes.Buffer
	testkit.Must(t, json.Indent(&indented, []byte(text), "", "\t"))
	for _, form := range []string{"\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n"), "Monday's results\n\n```json\n" + text + "```\n", "[" + text + "]"} {
		if got := report(parse(t, form)); got != report(parse(t, text)) {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestWhatIsNoResultIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":3,"completed":"new"}`: "version 3: upgrade", `{"completed":true,"predict":{"right":3,"asked":2}}`: "3 of 2", `{"a":1}`: "not a drill's results",
		`{"completed":true,"predict":{"right":"3"}}`: `"predict.right" cannot be a string`, `{"completed":true,"predict":{"right":null,"asked":2}}`: "needs a number",
		`{"completed":true,"at":"Monday"}`: "must be a time", `{"completed":`: "not valid JSON", `{"version":3,"sittings":[]}`: "upgrade",
	} {
		_, err := scores.Parse([]byte(`{"completed":false}` + "\n" + text))
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestTextStaysTextInASpreadsheet(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-a": "'-a", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", "007": "'007", "1/2": "'1/2", "TRUE": "'TRUE", "May 3": "'May 3",
		"a;=1": "a;'=1", `Team "B", nights`: `Team "B", nights`, "Équipe 2": "Équipe 2",
	} {
		var out strings.Builder
		sitting := drill.Results{Trainee: name, Course: name, Predict: &drill.Score{Asked: 1}, Kinds: []drill.KindScore{{Kind: name, Asked: 1, Missed: 1}}}
		testkit.Must(t, scores.WriteCSV(&out, scores.People([]drill.Results{sitting})))
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		testkit.Must(t, err)
		if row := rows[1]; row[0] != want || row[2] != want || row[len(row)-1] != want {
			t.Errorf("%q gives %q", name, row)
		}
	}
}

func FuzzResults(f *testing.F) {
	f.Add(everyFrozenFile(f))
	f.Fuzz(func(t *testing.T, text string) {
		sittings, _ := scores.Parse([]byte(text))
		if people := scores.People(sittings); len(people) > 0 {
			testkit.Must(t, scores.WriteCSV(io.Discard, people))
			report(sittings)
		}
	})
}

func TestBlankLinesAtTheEndDoNotMoveAnErrorsLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"x\":1\n}\n\n":                             "line 1: ",
		"Results\n\n  {\"completed\":true,\n!\n}\n\n\n": "line 4: ",
	} {
		if _, err := scores.Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
