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
	"blaiseboard/internal/runner/agent/quirks"
	"blaiseboard/internal/sys/version"
)

// conversation is who the agent said it is, and the session that it has open. Once that is open, only preamble changes.
type conversation struct {
	process  *process
	settings Settings
	// hello is the agent's answer to initialize.
	hello gjson.Result
	known quirks.Agent
	id    acp.SessionId
	// resumed is set where the agent had the conversation. Otherwise preamble may hold its transcript, until that is sent.
	resumed  bool
	preamble string
}

// openParams opens a conversation. A new one has no id.
type openParams struct {
	SessionID  acp.SessionId   `json:"sessionId,omitempty"`
	Cwd        string          `json:"cwd"`
	MCPServers []acp.McpServer `json:"mcpServers"`
	Meta       json.RawMessage `json:"_meta,omitempty"`
}

var ourCapabilities = acp.ClientCapabilities{
	Fs:          acp.FileSystemCapabilities{ReadTextFile: true, WriteTextFile: true},
	Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}},
	Session:     &acp.ClientSessionCapabilities{ConfigOptions: &acp.SessionConfigOptionsCapabilities{Boolean: &acp.BooleanConfigOptionCapabilities{}}},
}

// greet returns a conversation even with an error, to explain it.
func greet(ctx context.Context, p *process, settings Settings) (*conversation, error) {
	hello, err := p.request(ctx, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientCapabilities: ourCapabilities,
		ClientInfo: &acp.Implementation{Name: "blaise-agent", Version: version.String()},
	})
	if theirs := hello.Get("protocolVersion").Int(); err == nil && theirs != acp.ProtocolVersionNumber {
		err = fmt.Errorf("the agent speaks version %d of ACP, and this runner speaks %d", theirs, acp.ProtocolVersionNumber)
	}
	return &conversation{process: p, settings: settings, hello: hello, known: quirks.Of(hello.Get("agentInfo.name").Str)}, err
}

// can reports whether the agent has a capability, which it gives as true or as an object.
func (t *conversation) can(capability string) bool {
	given := t.hello.Get("agentCapabilities." + capability)
	return given.Type == gjson.True || given.IsObject()
}

func (t *conversation) canBeSteered() bool { return t.hello.Get("_meta.steering.supported").Bool() }

func (t *conversation) authMethods() []string {
	var ids []string
	for _, id := range t.hello.Get("authMethods.#.id").Array() {
		ids = append(ids, id.Str)
	}
	return ids
}

// open gives the agent its conversation, old or new, and returns its answer.
func (t *conversation) open(ctx context.Context, launch agent.Launch) (gjson.Result, error) {
	servers, err := t.mcpServers()
	if err == nil {
		err = t.logIn(ctx, launch.Report)
	}
	if err != nil {
		return gjson.Result{}, err
	}
	params := openParams{Cwd: launch.Place.Dir, MCPServers: servers, Meta: t.known.SessionMeta}
	opened, err := t.reopen(ctx, launch.Memory.Conversation, params)
	t.resumed = err == nil
	if err != nil && t.process.alive() && ctx.Err() == nil && !needsLogin(err) {
		return t.openNew(ctx, launch, params, err)
	}
	return opened, err
}

// logIn lets a login fail, since the agent may have another. If it has none, it refuses to open a conversation.
func (t *conversation) logIn(ctx context.Context, report agent.Reporter) error {
	method := t.settings.Auth
	if method == "" {
		return nil
	}
	if !slices.Contains(t.authMethods(), method) {
		return settingError(fmt.Sprintf("the agent has no auth method %q: it offers %s", method, listOrNone(t.authMethods())))
	}
	_, err := t.process.request(ctx, acp.AgentMethodAuthenticate, acp.AuthenticateRequest{MethodId: acp.AuthMethodId(method)})
	if err == nil || !t.process.alive() || ctx.Err() != nil {
		return err
	}
	report.Log(wire.Notice(fmt.Sprintf("The agent could not log in by %s (%s), so it goes on with any login that it has.", method, describe(err))))
	return nil
}

// reopen prefers a resume, which replays nothing, to a load.
func (t *conversation) reopen(ctx context.Context, id string, params openParams) (gjson.Result, error) {
	method := acp.AgentMethodSessionResume
	switch {
	case id == "":
		return gjson.Result{}, errors.New("it has no record of it")
	case t.can("sessionCapabilities.resume"):
	case t.can("loadSession"):
		method = acp.AgentMethodSessionLoad
	default:
		return gjson.Result{}, errors.New("it does not offer to")
	}
	t.id = acp.SessionId(id)
	params.SessionID = t.id
	return t.process.request(ctx, method, params)
}

func (t *conversation) openNew(ctx context.Context, launch agent.Launch, params openParams, why error) (gjson.Result, error) {
	history, err := launch.History(ctx)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("cannot read the session's history: %w", err)
	}
	opened, err := t.process.request(ctx, acp.AgentMethodSessionNew, params)
	t.id = acp.SessionId(opened.Get("sessionId").Str)
	if err == nil && len(history) > 0 {
		t.preamble = transcript(history)
		launch.Report.Log(wire.Notice("The agent could not load this conversation (" + describe(why) + "), so it is handed the transcript."))
	}
	return opened, err
}

// cancel asks the agent to stop its turn.
func (t *conversation) cancel() {
	_ = t.process.conn.SendNotification(context.Background(), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: t.id})
}

// close lets an agent that offers to put the conversation away before its process ends.
func (t *conversation) close(ctx context.Context) {
	if !t.can("sessionCapabilities.close") || !t.process.alive() {
		return
	}
	// The request is written in the background, since an agent that reads nothing would block it.
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = t.process.request(ctx, acp.AgentMethodSessionClose, acp.CloseSessionRequest{SessionId: t.id})
	}()
	closedWithin(exitTimeout, answered)
}
