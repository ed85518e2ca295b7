package drill_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/feed"
	"blaiseboard/internal/drill"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/logtest"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

func lessons(t *testing.T) (all []drill.Lesson) {
	paths, _ := filepath.Glob(testkit.Root(t, "testdata", "logs", "[0-9]*"))
	for _, path := range paths {
		_, log := logtest.Open(t, feed.Files{Paths: []string{path}})
		all = append(all, drill.Lesson{Title: filepath.Base(path), Log: log})
	}
	return all
}

func story(text string) []drill.Lesson {
	return []drill.Lesson{{Title: text, Log: timed(text)}}
}

func stories() (all []drill.Lesson) {
	for seed := range uint64(200) {
		all = append(all, story(strings.Join(wiretest.Story(rand.New(rand.NewPCG(seed, 0)), 5+int(seed%60)), "; "))...)
	}
	return all
}

func course(t *testing.T, plan drill.Plan) *drill.Course {
	t.Helper()
	c, err := drill.NewCourse(plan)
	testkit.Must(t, err)
	return c
}

func exercises(t *testing.T, kind drill.Kind, from []drill.Lesson) []drill.Exercise {
	t.Helper()
	return course(t, drill.Plan{Lessons: from, Counts: map[drill.Kind]int{kind: 500}}).Exercises
}

// eachAlone makes exercises of one lesson at a time, so that none is left out for balance.
func eachAlone(kind drill.Kind, from []drill.Lesson) (all []drill.Exercise) {
	for i := range from {
		if c, err := drill.NewCourse(drill.Plan{Lessons: from[i : i+1], Counts: map[drill.Kind]int{kind: 500}}); err == nil {
			all = append(all, c.Exercises...)
		}
	}
	return all
}

func onScreen(x drill.Exercise) string {
	text := fmt.Sprint(x.Questions[0].Prompt, x.Questions[0].Options)
	for i := range x.Shown.Len() {
		text += fmt.Sprintf("\n%+v", x.Shown.Event(i))
	}
	return text
}

// Logs that differ only in their last stop must look the same until the answer is given.
func TestPredictGivesNothingAway(t *testing.T) {
	const causes = "running; usage 5 5; says No.; error model_request_failed_error exhausted down; "
	for _, shape := range []string{
		"running; custom c lookup; idle REASON",
		"running; custom c lookup; thread-idle thread=t REASON; usage 5; idle REASON",
		"running; custom c lookup; idle REASON; usage 5; idle REASON; confirm c allow; terminated",
	} {
		var screens, answers []string
		for _, reason := range []string{"end_turn", "requires_action c", "budget_reached", "retries_exhausted", `refusal {"stop_details":{"explanation":"no"}}`} {
			x := exercises(t, drill.Predict, story(causes+strings.ReplaceAll(shape, "REASON", reason)))[0]
			screens, answers = append(screens, onScreen(x)), append(answers, x.Questions[0].Words(x.Questions[0].Right)...)
		}
		if len(slices.Compact(screens)) != 1 || strings.Join(answers, ", ") != "finished, needs action, budget reached, failed, refused" {
			t.Errorf("%s: answers %q, screens\n%s", shape, answers, strings.Join(screens, "\n\n"))
		}
	}
}

func TestPredictNeedsAStopWithAReason(t *testing.T) {
	for _, text := range []string{"running", "running; idle", "running; idle novel", "says hello"} {
		if _, err := drill.NewCourse(drill.Plan{Lessons: story(text), Counts: map[drill.Kind]int{drill.Predict: 1}}); err == nil {
			t.Errorf("%s makes an exercise", text)
		}
	}
}

func TestPredictOnRealCaptures(t *testing.T) {
	var all []drill.Lesson
	for _, capture := range wiretest.Captures(t) {
		_, log := logtest.Open(t, feed.Files{Paths: []string{capture.File}})
		all = append(all, drill.Lesson{Log: log})
	}
	made := eachAlone(drill.Predict, all)
	for _, x := range made {
		for i := x.Shown.Len() - 1; i >= 0 && x.Shown.Event(i).Type != model.SessionRunning; i-- {
			if raw := x.Shown.Event(i).Raw; bytes.Contains(raw, []byte("end_turn")) {
				t.Errorf("shows %s", raw)
			}
		}
	}
	if len(made) < 3 {
		t.Errorf("%d exercises from the three captures that finish", len(made))
	}
}

func TestEveryQuestionCanBeAnsweredAndProved(t *testing.T) {
	from := slices.Concat(lessons(t), stories())
	for _, x := range slices.Concat(eachAlone(drill.Predict, from), eachAlone(drill.Questions, from)) {
		if x.Topic != wiretest.Summary(x.Whole).State {
			t.Errorf("%s: the topic is %s", x.Title, x.Topic)
		}
		for _, q := range x.Questions {
			distinct := slices.Compact(slices.Sorted(slices.Values(q.Options)))
			if len(q.Options) > 9 || len(distinct) != len(q.Options) || !q.Many && len(q.Right) != 1 || !q.Correct(q.Right) || q.Why == "" ||
				slices.ContainsFunc(q.Right, func(i int) bool { return i < 0 || i >= len(q.Options) }) ||
				slices.ContainsFunc(q.Proof, func(i int) bool { return i < 0 || i >= x.Whole.Len() }) {
				t.Errorf("%s: %+v", x.Title, q)
			}
		}
	}
}

func TestFourQuestionsAreMarkedByTheReducer(t *testing.T) {
	for text, want := range map[string]string{
		"call a read allow x; call b bash ask y; call c bash ask z; usage 51 50; cap 300; confirm b allow; idle requires_action b c": "" +
			"[idle: needs action] [event 2: bash: y event 3: bash: z] [$0.51 of a $3.00 cap] [event 3: bash: z]",
		"call a bash ask x; idle requires_action a; interrupt; idle end_turn":      "[idle: finished] [event 1: bash: x] [the log does not give the cost] []",
		"custom a find; usage 0; idle requires_action a":                           "[idle: needs action] [] [$0.00, with no cap shown] [event 1: find]",
		`call a bash ask x {"evaluated_permission":null}; confirm a deny; running`: "[running] [event 1: bash: x] [the log does not give the cost] []",
	} {
		var got []string
		for _, q := range exercises(t, drill.Questions, story(text))[0].Questions {
			got = append(got, fmt.Sprint(q.Words(q.Right)))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestSeedRepeatsADrill(t *testing.T) {
	from := lessons(t)
	sitting := func(seed uint64) (text string) {
		c := course(t, drill.Plan{Lessons: from, Seed: seed, Counts: map[drill.Kind]int{drill.Predict: 6, drill.Questions: 2, drill.Shift: 10}})
		for _, x := range c.Exercises {
			text += fmt.Sprint(x.Title, x.Questions)
		}
		return text + fmt.Sprint(work(t, c.Shift, always(model.ActionDeny)))
	}
	if first := sitting(7); first != sitting(7) || first == sitting(8) {
		t.Error("a sitting does not follow from its seed")
	}
}

func TestScoresAndMissedKindsComingBack(t *testing.T) {
	from := lessons(t)
	c := course(t, drill.Plan{Lessons: from, Counts: map[drill.Kind]int{drill.Predict: len(from)}})
	for _, x := range c.Exercises {
		if c.Results().Completed {
			t.Fatal("completed too soon")
		}
		chosen := x.Questions[0].Right
		if x.Topic == model.Interrupted {
			chosen = []int{0}
		}
		c.Mark(x, x.Questions[0], chosen, time.Second)
	}
	results := c.Results()
	if want := []string{"Predict the stop: 25 of 27 right", "  Missed on logs that stop as: interrupted"}; !results.Completed || !slices.Equal(results.Lines()[:2], want) {
		t.Errorf("got %q", results.Lines())
	}
	var progress drill.Progress
	progress.Add(results)
	drawn := func(misses map[model.State]int) (n int) {
		for seed := range uint64(100) {
			for _, x := range course(t, drill.Plan{Lessons: from, Seed: seed, Misses: misses, Counts: map[drill.Kind]int{drill.Predict: 3}}).Exercises {
				if x.Topic == model.Interrupted {
					n++
				}
			}
		}
		return n
	}
	if before, after := drawn(nil), drawn(progress.Misses); after < 2*before || before == 0 {
		t.Errorf("drawn %d times before the misses, and %d after", before, after)
	}
	progress.Add(drill.Results{Answers: []drill.Answer{{Kind: drill.Predict, Topic: model.Interrupted, Correct: true}}})
	if progress.Misses[model.Interrupted] != 1 || len(progress.Sittings) != 2 {
		t.Errorf("after a right answer: %+v", progress)
	}
}

func TestFrozenProgressOpensWhole(t *testing.T) {
	for _, name := range []string{"progress-v1.json", "progress-v2.json"} {
		text := testkit.Read(t, "testdata/"+name)
		progress, err := drill.ParseProgress([]byte(text))
		testkit.Must(t, err)
		written, _ := json.Marshal(progress)
		var got, want any
		if json.Unmarshal(written, &got) != nil || json.Unmarshal([]byte(text), &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is read as %s", name, written)
		}
	}
}

func TestTraineesOnOneMachineKeepTheirOwnMisses(t *testing.T) {
	var progress drill.Progress
	progress.Add(drill.Results{Trainee: "First", Answers: []drill.Answer{{Topic: model.Failed}}})
	if got := fmt.Sprint(progress.MissesOf("first"), progress.MissesOf("second"), progress.MissesOf("")); got != "map[failed:1] map[] map[]" {
		t.Errorf("got %s", got)
	}
}

func TestNewerOrForeignProgressIsRefused(t *testing.T) {
	for text, want := range map[string]string{`{"version":3,"misses":[]}`: "version 3: upgrade", `{"a":1}`: "not drill progress", `{"version":1`: "not drill progress"} {
		if _, err := drill.ParseProgress([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func FuzzProgress(f *testing.F) {
	f.Add(testkit.Read(f, "testdata/progress-v1.json"))
	f.Fuzz(func(t *testing.T, text string) {
		progress, err := drill.ParseProgress([]byte(text))
		if err != nil {
			return
		}
		before := len(progress.Sittings)
		progress.Add(drill.Results{Answers: []drill.Answer{{Topic: model.Failed}}})
		if written, err := json.Marshal(progress); err == nil {
			if again, err := drill.ParseProgress(written); err != nil || len(again.Sittings) != before+1 {
				t.Errorf("%s reads back with %v", written, err)
			}
		}
	})
}
