// Package scripted holds the few replies of the scripted agent, which is no
// model and executes nothing. The demo and the runner's built-in agent share them.
package scripted

import (
	"fmt"
	"strings"

	"blaiseboard/internal/runner/agent"
)

const (
	// TurnCost is what a turn pretends to cost, so that caps can be tried.
	TurnCost = agent.Cent
	// NotRun is the result of an allowed command.
	NotRun = "(scripted agent: the command was not executed)"

	quoteLimit  = 200
	recallLimit = 20
)

// Profile describes the scripted agent.
var Profile = agent.Profile{ID: "agent_scripted", Name: "scripted", Description: "Follows a script, and executes nothing.", Scripted: true}

// Reply is what the agent says, and the command that it then asks to run, if any.
type Reply struct{ Text, Command string }

// Answer replies to a message, given the messages that came before it.
func Answer(earlier []string, message string) Reply {
	message = strings.TrimSpace(message)
	if command, ok := strings.CutPrefix(message, "run "); ok {
		return Reply{"That needs your permission.", strings.TrimSpace(command)}
	}
	lower := strings.ToLower(message)
	switch {
	case !strings.Contains(lower, "what did i ask") && !strings.Contains(lower, "what i asked"):
		return Reply{Text: "Noted: " + quote(message) + ". I am a scripted agent, so I did nothing about it."}
	case len(earlier) == 0:
		return Reply{Text: "You have asked me nothing before."}
	}
	var quotes []string
	for _, text := range earlier[max(0, len(earlier)-recallLimit):] {
		quotes = append(quotes, quote(text))
	}
	return Reply{Text: "Before this you asked: " + strings.Join(quotes, ", then ") + "."}
}

// AfterVerdict is what the agent says once its command was allowed or denied.
func AfterVerdict(allowed bool, reason string) string {
	switch {
	case allowed:
		return "You allowed it. I am a scripted agent, so nothing was executed."
	case reason != "":
		return "You denied it, saying " + quote(reason) + ". I will leave it there."
	}
	return "You denied it, so I will leave it there."
}

func quote(text string) string {
	short := fmt.Sprintf("%.*s", quoteLimit, text)
	if short != text {
		short += "…"
	}
	return `"` + short + `"`
}
