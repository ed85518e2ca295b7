package scripted_test

import (
	"strings"
	"testing"

	"blaiseboard/internal/runner/agent/scripted"
)

func TestAQuestionAboutAnEarlierMessageIsAnsweredInAnyUsualWords(t *testing.T) {
	for message, recalls := range map[string]bool{
		"What did I just ask you?":             true,
		"what did i ask before":                true,
		"Tell me what I asked.":                true,
		"What have I told you so far?":         true,
		"What was my last request?":            true,
		"Remind me of my previous message":     true,
		"Do you remember what I just said?":    true,
		"What were we talking about?":          true,
		"Repeat the first question.":           true,
		"What were you asked to do?":           true,
		"What is the time?":                    false,
		"Ask the team what they want.":         false,
		"I asked for tests, so write them now": false,
	} {
		reply := scripted.Answer([]string{"Feed the cat."}, message)
		if strings.Contains(reply.Text, "Feed the cat.") != recalls {
			t.Errorf("%q got %q", message, reply.Text)
		}
	}
}
