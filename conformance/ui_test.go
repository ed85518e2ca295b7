package conformance

import (
	"context"
	"testing"
	"time"

	"blaiseboard/model"
	"blaiseboard/ui"
)

// This file imports nothing internal, so any other module could hold it.

// ownDesk is another program's desk.
type ownDesk struct{ rules []ui.Rule }

func (*ownDesk) Unseen(*model.Row) bool        { return false }
func (*ownDesk) See(*model.Row)                {}
func (*ownDesk) Snooze(string, time.Time)      {}
func (*ownDesk) SnoozedUntil(string) time.Time { return time.Time{} }
func (*ownDesk) TakeProblem() string           { return "" }

func (d *ownDesk) AddRule(rule ui.Rule) error {
	d.rules = append(d.rules, rule)
	return rule.Check()
}

func TestAnotherModuleCanKeepTheDeskAndBindKeys(t *testing.T) {
	desk := &ownDesk{}
	options := ui.Options{Desk: desk, Keys: ui.DefaultKeys()}
	err := options.Desk.AddRule(ui.Rule{Verdict: model.Allow, Tool: "fetch", Input: ui.RuleFields{"url": "https://example.com"}})
	if err != nil || len(desk.rules) != 1 {
		t.Errorf("the desk has %v: %v", desk.rules, err)
	}

	const pause ui.KeyAction = "pause"
	if err := options.Keys.Rebind(pause, []string{"f2"}); err != nil {
		t.Fatal(err)
	}
	scopeOf := func(binding ui.KeyBinding) ui.KeyScope { return binding.Scope }
	if got := options.Keys.Lookup("f2", scopeOf(options.Keys.Of(pause))); got != pause {
		t.Errorf("F2 does %q", got)
	}
}

var _ func(context.Context, *ui.Course, ui.Options) error = ui.Drill

func TestAnotherModuleCanMakeACourse(t *testing.T) {
	var log model.Events
	for _, raw := range []string{
		`{"id":"1","type":"session.status_running"}`,
		`{"id":"2","type":"agent.message","content":[{"type":"text","text":"Done."}]}`,
		`{"id":"3","type":"session.status_idle","stop_reason":{"type":"end_turn"}}`,
	} {
		event, err := model.Decode([]byte(raw))
		if err != nil {
			t.Fatal(err)
		}
		log = append(log, event)
	}
	course, err := ui.NewCourse(ui.CoursePlan{Lessons: []ui.Lesson{{Title: "Done", Log: log}}, Counts: map[ui.CourseKind]int{"predict": 1, "shift": 2}})
	if err != nil {
		t.Fatal(err)
	}
	linesOf := func(results ui.CourseResults) []string { return results.Lines() }
	if len(course.Exercises) != 1 || course.Shift == nil || len(linesOf(course.Results())) == 0 {
		t.Errorf("the course is %+v", course)
	}
}
