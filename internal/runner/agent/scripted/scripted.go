// Package scripted holds the few replies of the scripted agent, which is no
// model and executes nothing. The demo and the runner's built-in agent share them.
package scripted

import (
	"fmt"
	"regexp"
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
	switch {
	case !asksAboutThePast(message):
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

// The two halves of a question about an earlier message, such as "What did I just ask you?" or "Remind me of my last request".
var (
	enquiry      = regexp.MustCompile(`(?i)\b(what|which|remind|repeat|recall|remember|tell me)\b`)
	earlierWords = regexp.MustCompile(`(?i)\b(did|have|had|was|were) (i|we)( \w+){0,2} (ask|say|said|tell|told|request|want|writ|wrot|type|sen[dt]|talk|discuss)` +
		`|\b(i|we)('ve|’ve)?( \w+){0,2} (asked|said|told|requested|wanted|wrote|typed|sent|discussed|talked)\b` +
		`|\b(my|the)( \w+)? (last|previous|earlier|first|original|prior) (message|request|question|prompt|instruction|task)` +
		`|\b(was|were) my (message|request|question|prompt|instruction)|\byou( \w+)? (asked|told) to\b`)
)

func asksAboutThePast(message string) bool {
	return enquiry.MatchString(message) && earlierWords.MatchString(message)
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
