package acpclient

import (
	"context"
	"strings"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/model"
)

// Findings is what an agent showed of itself as it started.
type Findings struct {
	// Identity is the name and version that it gives.
	Identity string
	// Offers and Lacks name its abilities in plain words.
	Offers, Lacks []string
	AuthMethods   []string
	// Modes and Options are as they stand after the settings were applied.
	Modes   Setting
	Options []Setting
	// WhyUnasked says why it may act without asking, and is empty where it is in a mode that asks.
	WhyUnasked string
}

// Probe starts the agent, opens a conversation without prompting it, and stops it.
// With an error, it still returns what it learned before that.
func (l Launcher) Probe(ctx context.Context, place plug.Place) (Findings, error) {
	noHistory := func(context.Context) ([]wire.Event, error) { return nil, nil }
	c, err := l.start(ctx, agent.Launch{Place: place, Mark: plug.NewMark(), History: noHistory, Report: nobody{}})
	if c == nil || !c.hello.Exists() {
		return Findings{}, err
	}
	found := Findings{
		Identity:    strings.TrimSpace(c.hello.Get("agentInfo.name").Str + " " + c.hello.Get("agentInfo.version").Str),
		AuthMethods: c.authMethods(), Modes: c.offer.modes, Options: c.offer.options,
	}
	note := func(has bool, ability, withoutIt string) {
		if has {
			found.Offers = append(found.Offers, ability)
		} else {
			found.Lacks = append(found.Lacks, ability+": "+withoutIt)
		}
	}
	note(c.can("sessionCapabilities.resume") || c.can("loadSession"), "resuming", "after a pause it is handed the transcript")
	note(c.steerable, "steering", "the reason for a deny reaches it when its turn ends")
	note(c.sees, "images", "they are left out of messages")
	note(c.can("mcpCapabilities.http"), "MCP servers by URL", "give each a command")
	if err == nil {
		found.WhyUnasked = c.offer.whyUnasked(l.Settings)
		c.Close(ctx)
	}
	return found, err
}

// nobody is the reporter of an agent that has no session. It refuses whatever is asked.
type nobody struct{}

func (nobody) Retrying(string)                      {}
func (nobody) Background([]model.BackgroundCommand) {}
func (nobody) Miss(agent.UsageGap)                  {}
func (nobody) Say(string)                           {}
func (nobody) EndMessage()                          {}
func (nobody) Use(agent.Call) string                { return "" }
func (nobody) Log(wire.Event)                       {}
func (nobody) Note(wire.Event)                      {}
func (nobody) SuggestTitle(string)                  {}
func (nobody) Spend(agent.Micros)                   {}
func (nobody) Count(wire.Tokens)                    {}
func (nobody) Remember(agent.Memory)                {}

func (nobody) Ask(calls ...agent.Call) []agent.Question {
	void := make(chan wire.Event)
	close(void)
	questions := make([]agent.Question, len(calls))
	for i := range questions {
		questions[i].Answer = void
	}
	return questions
}
