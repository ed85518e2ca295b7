package quiz_test

import (
	"strconv"
	"testing"
	"time"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/quiz"
	"blaiseboard/ui/internal/screentest"
)

func TestTheAnswerIsHiddenUntilItIsCommittedAndItsTimeIsKept(t *testing.T) {
	lesson := drill.Lesson{Title: "Over the cap", Log: wiretest.Log("message go", "running", "usage 51 50", "idle budget_reached")}
	course, err := drill.NewCourse(drill.Plan{Lessons: []drill.Lesson{lesson}, Counts: map[drill.Kind]int{drill.Predict: 1}})
	testkit.Must(t, err)
	exercise := course.Exercises[0]
	s := screentest.New(t, screentest.Setup{})
	s.Do(func() screen.Action {
		return quiz.Start(s.Root.Env(), course, exercise, func() screen.Action { return screen.Say("Finished") })
	})
	s.See("skip ahead", "!Why?")
	s.Tap("space")
	s.Golden("question")

	s.Wait(7 * time.Second)
	s.Tap(strconv.Itoa(exercise.Questions[0].Right[0] + 1))
	s.Press("enter")
	s.Golden("answer")
	if answer := course.Answers[0]; !answer.Correct || answer.Seconds != 7 {
		t.Errorf("got %+v", answer)
	}
	s.Press("enter")
	s.See("Finished")
}
