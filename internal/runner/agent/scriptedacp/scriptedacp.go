// Package scriptedacp is the scripted agent as a process that speaks ACP. It is
// no model and executes nothing, and so shows the runner's whole path with no key.
package scriptedacp

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"strings"
	"sync"

	acp "github.com/coder/acp-go-sdk"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/scripted"
)

// asksFirst is the agent's one mode.
var asksFirst = &acp.SessionModeState{CurrentModeId: "default", AvailableModes: []acp.SessionMode{{Id: "default", Name: "Ask before each command"}}}

type server struct {
	conn  *acp.Connection
	ready chan struct{}
	// mu lets one request at a time at the memory.
	mu     sync.Mutex
	memory memory
}

// Serve speaks ACP until the input closes.
func Serve(in io.Reader, out io.Writer) error {
	s := &server{ready: make(chan struct{})}
	s.conn = acp.NewConnection(s.handle, out, in)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(s.ready)
	<-s.conn.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.memory.close()
}

// handle has nothing to do for a cancel: a turn waits only on its permission request, which the client then cancels.
func (s *server) handle(ctx context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	if method == acp.AgentMethodSessionCancel {
		return nil, nil
	}
	<-s.ready
	s.mu.Lock()
	defer s.mu.Unlock()
	var request acp.PromptRequest // It has every field that is read here.
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	switch method {
	case acp.AgentMethodInitialize:
		return acp.InitializeResponse{
			ProtocolVersion:   acp.ProtocolVersionNumber,
			AgentCapabilities: acp.AgentCapabilities{SessionCapabilities: acp.SessionCapabilities{Resume: &acp.SessionResumeCapabilities{}}},
		}, nil
	case acp.AgentMethodSessionNew:
		s.memory = memory{id: ids.New("chat")}
		return acp.NewSessionResponse{SessionId: acp.SessionId(s.memory.id), Modes: asksFirst}, nil
	case acp.AgentMethodSessionResume:
		if s.memory.load(string(request.SessionId)) != nil {
			return nil, acp.NewRequestError(-32002, "Resource not found", nil)
		}
		return acp.ResumeSessionResponse{Modes: asksFirst}, nil
	case acp.AgentMethodSessionPrompt:
		stop, err := s.prompt(ctx, request.Prompt)
		if err != nil {
			return nil, acp.NewRequestError(-32603, err.Error(), nil)
		}
		return acp.PromptResponse{StopReason: stop}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

func (s *server) prompt(ctx context.Context, blocks []acp.ContentBlock) (acp.StopReason, error) {
	var reply scripted.Reply
	for i, block := range blocks {
		if block.Text == nil {
			continue
		}
		if i < len(blocks)-1 {
			s.memory.Asked = append(s.memory.Asked, recalled(block.Text.Text)...)
			continue
		}
		reply = scripted.Answer(s.memory.Asked, block.Text.Text)
		s.memory.Asked = append(s.memory.Asked, block.Text.Text)
	}
	if err := s.memory.save(); err != nil {
		return "", err
	}
	s.say(ctx, reply.Text)
	if reply.Command != "" {
		if answered, err := s.propose(ctx, reply.Command); !answered {
			return acp.StopReasonCancelled, err
		}
	}
	s.memory.spent += scripted.TurnCost
	s.send(ctx, acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{
		SessionUpdate: "usage_update", Cost: &acp.Cost{Amount: float64(s.memory.spent) / float64(100*agent.Cent), Currency: "USD"},
	}})
	return acp.StopReasonEndTurn, nil
}

// recalled picks the user's words out of a transcript. Any other text is itself an earlier message.
func recalled(text string) []string {
	var asked []string
	for line := range strings.Lines(text) {
		if said, ok := strings.CutPrefix(line, "User: "); ok {
			asked = append(asked, strings.TrimSpace(said))
		}
	}
	if asked == nil {
		return []string{text}
	}
	return asked
}

func (s *server) propose(ctx context.Context, command string) (answered bool, err error) {
	id := acp.ToolCallId(ids.New("call"))
	input, err := wire.Encode(map[string]string{"command": command})
	if err != nil {
		return false, err
	}
	response, err := acp.SendRequest[acp.RequestPermissionResponse](s.conn, ctx, acp.ClientMethodSessionRequestPermission, acp.RequestPermissionRequest{
		SessionId: acp.SessionId(s.memory.id),
		ToolCall: acp.ToolCallUpdate{
			ToolCallId: id, Title: acp.PatchSet(command), Kind: acp.PatchSet(acp.ToolKindExecute), RawInput: acp.PatchSet(json.RawMessage(input)),
		},
		Options: []acp.PermissionOption{
			{OptionId: "allow", Name: "Allow", Kind: acp.PermissionOptionKindAllowOnce},
			{OptionId: "deny", Name: "Deny", Kind: acp.PermissionOptionKindRejectOnce},
		},
	})
	if err != nil || response.Outcome.Selected == nil {
		return false, err
	}
	allowed := response.Outcome.Selected.OptionId == "allow"
	status, result := acp.ToolCallStatusFailed, "The operator denied this call."
	if allowed {
		status, result = acp.ToolCallStatusCompleted, scripted.NotRun
	}
	s.send(ctx, acp.UpdateToolCall(id, acp.WithUpdateStatus(status), acp.WithUpdateRawOutput(result)))
	s.say(ctx, scripted.AfterVerdict(allowed, ""))
	return true, nil
}

func (s *server) say(ctx context.Context, text string) { s.send(ctx, acp.UpdateAgentMessageText(text)) }

// send can fail only once the client is gone, and then Serve returns.
func (s *server) send(ctx context.Context, update acp.SessionUpdate) {
	_ = s.conn.SendNotification(ctx, acp.ClientMethodSessionUpdate, acp.SessionNotification{SessionId: acp.SessionId(s.memory.id), Update: update})
}
