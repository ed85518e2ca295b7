package acpclient

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/acpcall"
	"blaiseboard/model"
)

// narrator logs what an agent says of itself: its messages, its thinking, its plan and its context.
type narrator struct {
	report agent.Reporter

	mu        sync.Mutex
	messageID string
	thinking  bool
	plan      []model.Step
	context   model.ContextUse
	// cause is set once the turn has failed, and gathers the text that says why.
	cause *strings.Builder
}

// say reports whether the text was a message, and not the cause of a failure.
func (n *narrator) say(chunk gjson.Result) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	text := acpcall.Words(chunk.Get("content"))
	if n.cause != nil {
		if n.cause.Len() < stderrLimit {
			n.cause.WriteString(text)
		}
		return false
	}
	if id := chunk.Get("messageId").Str; id != n.messageID {
		n.messageID = id
		n.report.EndMessage()
	}
	n.thinking = false
	n.report.Say(text)
	return true
}

func (n *narrator) think() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.thinking {
		n.thinking = true
		n.report.Log(wire.Event{Type: model.AgentThinking})
	}
}

func (n *narrator) endMessage() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.thinking = false
	n.report.EndMessage()
}

func (n *narrator) expectCause() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cause = cmp.Or(n.cause, &strings.Builder{})
}

// takeFailure returns the failure that the agent told of in place of an error, if it did.
func (n *narrator) takeFailure() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.cause == nil {
		return nil
	}
	cause := cmp.Or(inWords(n.cause.String()), "it gave no cause")
	n.cause = nil
	return errors.New(cause)
}

func (n *narrator) logPlan(entries gjson.Result) {
	steps := []model.Step{}
	for _, entry := range entries.Array() {
		steps = append(steps, model.Step{Text: entry.Get("content").Str, Status: model.StepStatus(entry.Get("status").Str)})
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.plan == nil || !slices.Equal(steps, n.plan) {
		n.plan = steps
		n.report.Log(wire.Event{Type: model.RunnerPlan, Steps: steps})
	}
}

// logContext logs only a change of a whole percent, since some agents report after every few tokens.
func (n *narrator) logContext(update gjson.Result) {
	use := model.ContextUse{Used: update.Get("used").Int(), Size: update.Get("size").Int()}
	n.mu.Lock()
	defer n.mu.Unlock()
	if use.Size > 0 && use.Used >= 0 && (use.Size != n.context.Size || use.Percent() != n.context.Percent()) {
		n.context = use
		n.report.Note(wire.Event{Type: model.RunnerContext, Context: &use})
	}
}
