package acpclient

import (
	"context"
	"testing"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/testkit"
)

func TestAPromptThatIsNeverSentKeepsWhatWouldGoWithIt(t *testing.T) {
	c := unconnected(Launcher{}, agent.Launch{Report: auditor{t: t}})
	c.talk.preamble, c.reasons.untold = "the transcript", []string{"a reason"}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	outcome, err := c.Prompt(ctx, wire.Text("hello"))
	testkit.Must(t, err)
	testkit.Equal(t, outcome, agent.Outcome{Cancelled: true, NotSent: true})
	testkit.Equal(t, c.talk.preamble, "the transcript")
	testkit.Equal(t, c.reasons.take(), "a reason")
	testkit.Equal(t, c.memory.hasConversation(), false)
}
