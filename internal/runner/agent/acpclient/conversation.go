package acpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/sys/version"
)

// openParams opens a conversation. A new one has no id.
type openParams struct {
	SessionID  acp.SessionId   `json:"sessionId,omitempty"`
	Cwd        string          `json:"cwd"`
	MCPServers []acp.McpServer `json:"mcpServers"`
}

func (c *client) request(ctx context.Context, method string, params any) (gjson.Result, error) {
	answer, err := acp.SendRequest[json.RawMessage](c.conn, ctx, method, params)
	return gjson.ParseBytes(answer), err
}

// initialize greets the agent, gives it its conversation, and applies the settings.
func (c *client) initialize(ctx context.Context, launch agent.Launch) error {
	if err := c.greet(ctx); err != nil {
		return err
	}
	if err := c.authenticate(ctx); err != nil {
		return err
	}
	servers, err := c.mcpServers()
	if err != nil {
		return err
	}
	params := openParams{Cwd: c.place.Dir, MCPServers: servers}
	opened, err := c.reopen(ctx, launch.Memory, params)
	if err != nil && c.Alive() && ctx.Err() == nil && !needsLogin(err) {
		opened, err = c.openNew(ctx, launch, params, err)
	}
	if err != nil {
		return err
	}
	c.offer = readOffer(opened)
	return c.configure(ctx)
}

func (c *client) greet(ctx context.Context) (err error) {
	c.hello, err = c.request(ctx, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "blaise-agent", Version: version.String()},
		ClientCapabilities: acp.ClientCapabilities{
			Fs:          acp.FileSystemCapabilities{ReadTextFile: true, WriteTextFile: true},
			Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}},
		},
	})
	if theirs := c.hello.Get("protocolVersion").Int(); err == nil && theirs != acp.ProtocolVersionNumber {
		return fmt.Errorf("the agent speaks version %d of ACP, and this runner speaks %d", theirs, acp.ProtocolVersionNumber)
	}
	c.steerable = c.hello.Get("_meta.steering.supported").Bool()
	c.sees = c.can("promptCapabilities.image")
	return err
}

// can reports whether the agent has a capability, which it gives as true or as an object.
func (c *client) can(capability string) bool {
	given := c.hello.Get("agentCapabilities." + capability)
	return given.Type == gjson.True || given.IsObject()
}

func (c *client) authMethods() []string {
	var ids []string
	for _, id := range c.hello.Get("authMethods.#.id").Array() {
		ids = append(ids, id.Str)
	}
	return ids
}

func (c *client) authenticate(ctx context.Context) error {
	method := c.settings.Auth
	if method == "" {
		return nil
	}
	if !slices.Contains(c.authMethods(), method) {
		return settingError(fmt.Sprintf("the agent has no auth method %q: it offers %s", method, listOrNone(c.authMethods())))
	}
	_, err := c.request(ctx, acp.AgentMethodAuthenticate, acp.AuthenticateRequest{MethodId: acp.AuthMethodId(method)})
	return err
}

// reopen prefers a resume, which replays nothing, to a load.
func (c *client) reopen(ctx context.Context, memory agent.Memory, params openParams) (gjson.Result, error) {
	method := acp.AgentMethodSessionResume
	switch {
	case memory.Conversation == "":
		return gjson.Result{}, errors.New("it has no record of it")
	case c.can("sessionCapabilities.resume"):
	case c.can("loadSession"):
		method = acp.AgentMethodSessionLoad
	default:
		return gjson.Result{}, errors.New("it does not offer to")
	}
	c.session = acp.SessionId(memory.Conversation)
	params.SessionID = c.session
	opened, err := c.request(ctx, method, params)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.reported = memory.Reported
	}
	return opened, err
}

func (c *client) openNew(ctx context.Context, launch agent.Launch, params openParams, why error) (gjson.Result, error) {
	history, err := launch.History(ctx)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("cannot read the session's history: %w", err)
	}
	opened, err := c.request(ctx, acp.AgentMethodSessionNew, params)
	c.session = acp.SessionId(opened.Get("sessionId").Str)
	if err == nil && len(history) > 0 {
		c.preamble = transcript(history)
		c.report.Log(wire.Notice("The agent could not load this conversation (" + describe(why) + "), so it is handed the transcript."))
	}
	return opened, err
}
