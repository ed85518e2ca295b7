package drill_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/drill"
	"blaiseboard/internal/testkit"
	"blaiseboard/internal/testkit/wiretest"
	"blaiseboard/model"
)

// timed gives each event of a story a second, except that one after "+" comes in the same write as the one before.
func timed(lines string) model.Events {
	events := wiretest.Log(strings.Split(strings.ReplaceAll(lines, "; +", "; "), "; ")...)
	at := wiretest.Epoch
	for i, line := range strings.Split(lines, "; ") {
		gap := time.Second
		if strings.HasPrefix(line, "+") {
			gap = time.Microsecond
		}
		at = at.Add(gap)
		events[i].At = at
	}
	return events
}

const runnersTurn = "running; +message go; call a bash ask x; +idle requires_action a; running; +confirm a allow; result a ok; idle end_turn"

func TestNoQuestionIsAboutAMomentThatNobodyCouldSee(t *testing.T) {
	log := timed(runnersTurn + "; +running; +message queued; call b bash ask y; +idle requires_action b; +running; +confirm b allow; idle end_turn")
	var ends []int
	for _, x := range exercises(t, drill.Predict, []drill.Lesson{{Log: log}}) {
		ends = append(ends, x.Whole.Len())
	}
	testkit.Equal(t, ends, []int{4, len(log)})
}

func TestAStopThatOnlyItsHiddenReasonExplainsIsNotAsked(t *testing.T) {
	log := story("running; message go; idle refusal; message go; running; idle retries_exhausted; message go; running; idle budget_reached; " +
		"message go; running; says I will not.; idle refusal")
	testkit.Equal(t, topics(exercises(t, drill.Predict, log)), "refused")
}

func TestAShiftThatWasEndedIsAskedAtEarlierStops(t *testing.T) {
	lessons := slices.Repeat([]drill.Lesson{{Title: "ended", Log: timed(runnersTurn + "; terminated")}}, 6)
	course, err := drill.NewCourse(drill.Plan{Lessons: lessons, Counts: map[drill.Kind]int{drill.Questions: 6}})
	testkit.Must(t, err)
	answers := map[string]int{}
	for _, x := range course.Exercises {
		answers[fmt.Sprint(x.Questions[0].Words(x.Questions[0].Right), x.Shown.Len())]++
	}
	testkit.Equal(t, answers, map[string]int{"[idle: needs action] 4": 2, "[idle: finished] 8": 2, "[terminated] 9": 2})
}

func TestATeamsCallHasItsTitleOfTheTimeAndNoTagOfItsOwn(t *testing.T) {
	renamed := func(title string) string { return `session.updated {"title":"` + title + `"}` }
	log := story("running; message Tidy up; call a bash ask rm -r x; confirm a deny " + `{"deny_message":"Those are backups."}` + "; " + renamed("Tidy") +
		"; call b bash ask ls; confirm b allow; " + renamed("Backups nearly lost"))[0].Log
	labels := drill.RecordedLabels("s", log)
	testkit.Equal(t, labels, []drill.Bookmark{
		{Session: "s", Event: "a", Call: "bash: rm -r x", Position: 2, Label: drill.Label{Verdict: model.Deny, Reason: "Those are backups."}},
		{Session: "s", Event: "b", Call: "bash: ls", Position: 5, Label: drill.Label{Verdict: model.Allow, Reason: "It was allowed on the shift."}},
	})
	lessons := []drill.Lesson{{Title: "Backups nearly lost", Log: log, Bookmarks: labels}}
	course, err := drill.NewCourse(drill.Plan{Lessons: lessons, Counts: map[drill.Kind]int{drill.Shift: 10}})
	testkit.Must(t, err)
	for now := wiretest.Epoch.AddDate(0, 1, 0); len(course.Shift.Rows()) < 10; now = now.Add(time.Minute) {
		course.Shift.Advance(now)
	}
	var titles []string
	for _, row := range course.Shift.Rows() {
		testkit.Equal(t, row.Agent, "exercise")
		titles = append(titles, row.Title)
		log := course.Shift.Log(row.Key())
		if age := log.Event(log.Len() - 1).At.Sub(log.Event(0).At); age > time.Hour {
			t.Errorf("its times give %q away: it began %v ago", row.Title, age)
		}
	}
	testkit.Equal(t, []bool{slices.Contains(titles, "Tidy up"), slices.Contains(titles, "Tidy"), slices.Contains(titles, "Backups nearly lost")}, []bool{true, true, false})
}
