package acpclient

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/quirks"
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
	// Unseen is what a known agent does without asking, even in such a mode.
	Unseen []string
}

// Probe starts the agent, opens a conversation without prompting it, and stops it.
// With an error, it still returns what it learned before that.
func (l Launcher) Probe(ctx context.Context, place plug.Place) (Findings, error) {
	noHistory := func(context.Context) ([]wire.Event, error) { return nil, nil }
	c, err := l.start(ctx, agent.Launch{Place: place, Mark: plug.NewMark(), History: noHistory, Report: nobody{}})
	if c == nil {
		return Findings{}, err
	}
	talk := c.talk
	found := Findings{
		Identity:    strings.TrimSpace(talk.hello.Get("agentInfo.name").Str + " " + talk.hello.Get("agentInfo.version").Str),
		AuthMethods: talk.authMethods(), Modes: c.modes.offer.modes, Options: c.modes.offer.options,
		Unseen: slices.Concat(talk.known.Unseen, unseenInSettings(ctx, place, talk.known)),
	}
	note := func(has bool, ability, withoutIt string) {
		if has {
			found.Offers = append(found.Offers, ability)
		} else {
			found.Lacks = append(found.Lacks, ability+": "+withoutIt)
		}
	}
	note(talk.can("sessionCapabilities.resume") || talk.can("loadSession"), "resuming", "after a pause it is handed the transcript")
	note(talk.canBeSteered(), "steering", "the reason for a deny reaches it when its turn ends")
	note(talk.can("promptCapabilities.image"), "images", "they are left out of messages")
	note(talk.can("mcpCapabilities.http"), "MCP servers by URL", "give each a command")
	if err == nil {
		found.WhyUnasked = c.modes.whyUnasked()
		c.Close(ctx)
	}
	return found, err
}

// unseenInSettings reads the agent's own settings, where it runs, for what they let it do unasked.
func unseenInSettings(ctx context.Context, place plug.Place, known quirks.Agent) []string {
	const script = `case $1 in "~/"*) set -- "$HOME/${1#??}" ;; esac; cat -- "$1"`
	var unseen []string
	for _, name := range known.SettingsFiles {
		text, _ := place.Output(ctx, plug.Command{Args: []string{"/bin/sh", "-c", script, "sh", name}}) // Most are not there.
		for _, finding := range known.UnseenIn(gjson.Parse(text)) {
			unseen = append(unseen, name+" "+finding)
		}
	}
	return unseen
}

// nobody is the reporter of an agent that has no session. It refuses whatever is asked.
type nobody struct{}

func (nobody) Retrying(string)                      {}
func (nobody) Background([]model.BackgroundCommand) {}
func (nobody) Miss(agent.UsageGap)                  {}
func (nobody) GoesOn()                              {}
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
