package acpclient

import (
	"context"
	"io"
	"testing"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/testkit"
)

func TestAPromptThatIsNeverSentKeepsWhatWouldGoWithIt(t *testing.T) {
	c := &client{report: auditor{t: t}, lines: newLineReader(nil, io.Discard), preamble: "the transcript", reasons: []string{"a reason"}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	outcome, err := c.Prompt(ctx, wire.Text("hello"))
	testkit.Must(t, err)
	testkit.Equal(t, outcome, agent.Outcome{Cancelled: true, NotSent: true})
	testkit.Equal(t, c.preamble, "the transcript")
	testkit.Equal(t, c.reasons, []string{"a reason"})
	testkit.Equal(t, c.remembered, false)
}
