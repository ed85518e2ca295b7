package acpclient

import (
	"context"
	"errors"
	"fmt"
	"slices"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/sys/version"
)

func (c *client) initialize(ctx context.Context, launch agent.Launch) error {
	hello, err := acp.SendRequest[acp.InitializeResponse](c.conn, ctx, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "blaise-agent", Version: version.String()},
	})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return fmt.Errorf("the agent speaks version %d of ACP, and this runner speaks %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	meta, _ := wire.Encode(hello.Meta)
	c.steerable, c.sees = gjson.GetBytes(meta, "steering.supported").Bool(), hello.AgentCapabilities.PromptCapabilities.Image

	modes, err := c.reopen(ctx, launch, hello.AgentCapabilities)
	if err != nil && c.Alive() && ctx.Err() == nil && !needsLogin(err) {
		modes, err = c.openNew(ctx, launch, err)
	}
	offered := modes != nil && slices.ContainsFunc(modes.AvailableModes, func(m acp.SessionMode) bool { return m.Id == askingMode })
	if err == nil && offered && modes.CurrentModeId != askingMode {
		_, err = acp.SendRequest[acp.SetSessionModeResponse](c.conn, ctx, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: c.session, ModeId: askingMode})
	}
	return err
}

// reopen prefers a resume, which replays nothing, to a load.
func (c *client) reopen(ctx context.Context, launch agent.Launch, can acp.AgentCapabilities) (*acp.SessionModeState, error) {
	method := acp.AgentMethodSessionResume
	switch {
	case launch.Memory.Conversation == "":
		return nil, errors.New("it has no record of it")
	case can.SessionCapabilities.Resume != nil:
	case can.LoadSession:
		method = acp.AgentMethodSessionLoad
	default:
		return nil, errors.New("it does not offer to")
	}
	c.session = acp.SessionId(launch.Memory.Conversation)
	// The two methods take the same fields, and give the same.
	opened, err := acp.SendRequest[acp.LoadSessionResponse](c.conn, ctx, method, acp.LoadSessionRequest{SessionId: c.session, Cwd: launch.Place.Dir, McpServers: []acp.McpServer{}})
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.reported = launch.Memory.Reported
	}
	return opened.Modes, err
}

func (c *client) openNew(ctx context.Context, launch agent.Launch, why error) (*acp.SessionModeState, error) {
	history, err := launch.History(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read the session's history: %w", err)
	}
	opened, err := acp.SendRequest[acp.NewSessionResponse](c.conn, ctx, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: launch.Place.Dir, McpServers: []acp.McpServer{}})
	c.session = opened.SessionId
	if err == nil && len(history) > 0 {
		c.preamble = transcript(history)
		c.report.Log(wire.Notice("The agent could not load this conversation (" + describe(why) + "), so it is handed the transcript."))
	}
	return opened.Modes, err
}
