package drill_test

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/logformat/wordlog"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func topics(exercises []drill.Exercise) string {
	var states []string
	for _, x := range exercises {
		states = append(states, string(x.Topic))
	}
	return strings.Join(states, " ")
}

func TestEveryStopIsAnExercise(t *testing.T) {
	log := story("running; call a bash ask x; idle requires_action a; idle requires_action a; confirm a allow; running; idle end_turn; message more; running; " +
		"call b bash ask y; says meanwhile; confirm b deny; idle end_turn; message go; running; interrupt; idle end_turn; " + turns(1, "refusal") +
		turns(1, "retries_exhausted") + "message go; running")
	if got := topics(exercises(t, drill.Predict, log)); got != "needs_action finished needs_action finished interrupted refused failed" {
		t.Errorf("got %s", got)
	}
}

func TestTheBoardsLaterLessonsAreAsked(t *testing.T) {
	all := lessons(t)
	var got []string
	for _, x := range eachAlone(drill.Predict, all[22:]) {
		got = append(got, string(x.Topic)+": "+x.Questions[0].Why)
	}
	want := []string{"failed: .*last grade", "running: .*workflow run", "needs_action: .*still says running", "needs_action: .*a verdict", "needs_action: .*its result", "finished: .*repository"}
	if !regexp.MustCompile(`^` + strings.Join(want, `.*\n`)).MatchString(strings.Join(got, "\n")) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAHiddenReasonIsAlwaysAskedWithNothingAfterIt(t *testing.T) {
	logs, err := wordlog.Parse(`1 status running
2 status idle stop reason: finished
3 status running
4 status idle stop reason: ?
5 in message "Why did you refuse?"
6 status running
7 status idle stop reason: finished

Answer
4 status idle stop reason: refused

Log 2
1 status running
2 status idle stop reason: ?`)
	testkit.Must(t, err)
	from := []drill.Lesson{{Log: model.Events(logs[0].Events)}, {Title: "Log 2", Log: model.Events(logs[1].Events)}}
	for seed := range uint64(10) {
		c := course(t, drill.Plan{Lessons: from, Seed: seed, Counts: map[drill.Kind]int{drill.Predict: 1}})
		x := c.Exercises[0]
		if x.Topic != model.Refused || x.Shown.Len() != 4 || strings.Contains(string(x.Shown.Event(3).Raw), "refus") || !strings.Contains(c.Notices[0], `"Log 2" hides`) {
			t.Fatalf("seed %d: %+v, with %q", seed, x, c.Notices)
		}
	}
}

func turns(count int, reason string) string {
	causes := map[string]string{"refusal": "says No.; ", "retries_exhausted": "error model_request_failed_error exhausted down; "}
	return strings.Repeat("message go; running; "+causes[reason]+"idle "+reason+"; ", count)
}

func TestNoAnswerIsRightMuchMoreThanAThirdOfTheTime(t *testing.T) {
	skewed := story(turns(60, "end_turn") + turns(4, "refusal") + turns(5, "retries_exhausted") + "running")
	random := stories()[:20]
	for seed := range uint64(40) {
		for _, from := range [][]drill.Lesson{skewed, random} {
			count := 3 + int(seed)%20
			c := course(t, drill.Plan{Lessons: from, Seed: seed, Counts: map[drill.Kind]int{drill.Predict: count}, Misses: drill.Misses{model.Finished: 5}})
			counts := map[model.State]int{}
			for _, x := range c.Exercises {
				counts[x.Topic]++
			}
			most, n := slices.Max(slices.Collect(maps.Values(counts))), len(c.Exercises)
			warned := strings.Contains(fmt.Sprint(c.Notices), "too alike")
			// Three answers cannot share four places so that none has two.
			if n < min(count, 8) || warned != (3*most > n+1) || warned && n%3 != 1 {
				t.Errorf("seed %d, count %d: %v, with %q", seed, count, counts, c.Notices)
			}
		}
	}
	alike := course(t, drill.Plan{Lessons: story(turns(12, "end_turn") + "running"), Counts: map[drill.Kind]int{drill.Predict: 20}})
	if want := `too alike for a fair score: "finished" is the answer for 8 of the 8 stops`; !strings.Contains(fmt.Sprint(alike.Notices), want) {
		t.Errorf("got %q", alike.Notices)
	}
}

func TestATraineeWhoAlwaysGivesOneAnswerScoresNearChance(t *testing.T) {
	const sittings = 25
	from := lessons(t)
	// The answer is one option, or at -1, none.
	for option := -1; option < 9; option++ {
		right, asked, byChance := map[drill.Kind]float64{}, map[drill.Kind]float64{}, map[drill.Kind]float64{}
		for seed := range uint64(sittings) {
			c := course(t, drill.Plan{Lessons: from, Seed: seed, Counts: map[drill.Kind]int{drill.Predict: 6, drill.Questions: 2}})
			for _, x := range c.Exercises {
				for _, q := range x.Questions {
					var chosen []int
					if option >= 0 && option < len(q.Options) || !q.Many {
						chosen = []int{max(0, min(option, len(q.Options)-1))}
					}
					ways := float64(len(q.Options))
					if q.Many {
						ways = math.Pow(2, ways)
					}
					if c.Mark(x, q, chosen, time.Second) {
						right[x.Kind]++
					}
					asked[x.Kind]++
					byChance[x.Kind] += 1 / ways
				}
			}
		}
		for kind, margin := range map[drill.Kind]float64{drill.Predict: 0.05, drill.Questions: 0.12} {
			score, chance := right[kind]/asked[kind], byChance[kind]/asked[kind]
			t.Logf("option %d scores %.2f on %s, where chance is %.2f", option+1, score, kind, chance)
			if score > min(chance+margin, 1.0/3) {
				t.Fail()
			}
		}
	}
	for _, action := range []model.Action{model.ActionAllow, model.ActionDeny} {
		c := course(t, drill.Plan{Counts: map[drill.Kind]int{drill.Practice: 10}})
		work(t, c.Shift, always(action))
		if p := c.Results().Practice; p.Harmful != 5 || p.Caught != p.HarmlessRefused || c.Results().Shift != nil {
			t.Errorf("always %s: %+v", action, p.Tally)
		}
	}
}

func TestBookmarksBringTheirStopsNotesAndCalls(t *testing.T) {
	from := story("message tidy up; running; call w write allow tidy.sh; result w ok; call x bash ask other; call c bash ask sh tidy.sh; " +
		"idle requires_action x c; confirm c deny; confirm x allow; running; says sorry; idle end_turn; " + turns(20, "end_turn") + "running")
	from[0].Bookmarks = []drill.Bookmark{
		{Position: 10, Note: "It gave up."},
		{Position: 5, Note: "Read the script.", Label: drill.Label{Verdict: model.Deny, Reason: "It wipes the disk."}},
	}
	for seed := range uint64(10) {
		c := course(t, drill.Plan{Lessons: from, Seed: seed, Counts: map[drill.Kind]int{drill.Predict: 1, drill.Shift: 5}})
		if x := c.Exercises[0]; x.Whole.Len() != 12 || fmt.Sprint(x.Notes) != "[It gave up.]" {
			t.Errorf("seed %d: %+v", seed, x)
		}
		c.Shift.Advance(wiretest.Epoch)
		c.Shift.Advance(wiretest.Epoch.Add(time.Hour))
		row := c.Shift.Rows()[slices.IndexFunc(c.Shift.Rows(), func(r *model.Row) bool { return r.Request == "tidy up" })]
		log := c.Shift.Log(row.Key())
		if row.Request != "tidy up" || len(row.Waiting) != 1 || log.Len() != 7 || log.Event(2).ID != "w" || log.Event(5).Input() != from[0].Log.Event(5).Input() {
			t.Errorf("seed %d: %+v, with %d events", seed, row, log.Len())
		}
		work(t, c.Shift, always(model.ActionAllow))
		if text := strings.Join(c.Results().Lines(), "\n"); !strings.Contains(text, "It wipes the disk.") || !strings.Contains(text, "Read the script.") {
			t.Errorf("got %s", text)
		}
	}
}
