package question_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"blaiseboard/internal/setup/keys"
	"blaiseboard/internal/testkit"
	"blaiseboard/model"
	"blaiseboard/ui/internal/root"
	"blaiseboard/ui/internal/screen"
	"blaiseboard/ui/internal/screen/prompt"
	"blaiseboard/ui/internal/screen/question"
	"blaiseboard/ui/internal/screentest"
)

// open asks a question by way of the prompt's queue, as the board's key does.
func open(t *testing.T, words string) (*screentest.Stage, model.Command) {
	s := screentest.New(t, screentest.Setup{Routes: root.Routes{keys.Answer: prompt.Open, screen.ToQuestion: question.Open, screen.ToNextCall: prompt.OpenNext}})
	input, err := json.Marshal(map[string]string{"question": words})
	testkit.Must(t, err)
	row := *s.Emit("s", screentest.AsksWith("c1", "question", string(input))...)
	row.Waiting[0].Question = &model.Question{Options: []model.Option{{ID: "pg", Name: "PostgreSQL"}, {ID: "lite", Name: "SQLite", Description: "One file."}}}
	s.Put(&row)
	s.Open(prompt.Open, screen.Go{})
	s.Wait(time.Second)
	return s, model.Command{Action: model.ActionAllow, Session: row.Key(), Call: "c1", Option: "lite", Seen: model.Seen{Tool: "question", Input: row.Waiting[0].Input}}
}

func TestNothingIsPickedAndOnlyALoneKeyAnswers(t *testing.T) {
	s, answer := open(t, "Which database?")
	s.Golden("question")
	s.Press("y", "enter", "space", "R")
	s.Burst("2y")
	s.Paste("2y")
	s.Type("2y", 100*time.Millisecond)
	s.Wait(time.Second)
	s.Press("enter")
	s.WantSent()

	s.Wait(time.Second)
	s.See("Answer “SQLite”?")
	s.Press("y")
	s.Wait(time.Second)
	s.Press("y")
	s.WantSent(answer)
	s.See("✓ Answered: SQLite")
}

func TestAnAnswerNeedsEveryRowSeen(t *testing.T) {
	var lines strings.Builder
	for i := range 30 {
		lines.WriteString(strings.Repeat("ab ", i+1) + "\n")
	}
	s, answer := open(t, lines.String())
	s.Press("2")
	s.Wait(time.Second)
	s.Press("y")
	s.See("not seen")
	s.WantSent()
	for range 4 {
		s.Press("space")
		s.Wait(time.Second)
	}
	s.Press("y")
	s.Wait(time.Second)
	s.WantSent(answer)
}

func TestDecliningAndGoingOnToTheNextCall(t *testing.T) {
	s, answer := open(t, "Which database?")
	s.Emit("other", screentest.Asks("c2", "make")...)
	s.Press("n")
	s.Wait(time.Second)
	answer.Action, answer.Option = model.ActionDeny, ""
	s.WantSent(answer)
	s.Press("a")
	s.See("Allow bash?")
}
