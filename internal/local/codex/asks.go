package codex

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/local/agent"
	"blaiseboard/internal/local/codex/daemon"
	rollout "blaiseboard/internal/logformat/codex"
)

// ask is a request that we understand whole, and so can answer.
type ask struct {
	agent.Wait
	thread  daemon.Thread
	turn    string
	request daemon.Request
	// allows holds the reply for each option, or under "" that of a plain allow.
	allows map[string]any
	denial any
}

// asksOf returns what a thread asks. If it also waits for something that we cannot answer, why says what.
func asksOf(thread daemon.Thread) (asks []ask, why string) {
	if thread.Activity == daemon.Waiting && !thread.Pending && len(thread.Requests) == 0 {
		return nil, "Codex shows this prompt only in its terminal"
	}
	for _, request := range thread.Requests {
		a := newAsk(thread, request)
		if problem := a.read(gjson.ParseBytes(request.Params)); problem != "" {
			why = problem
		} else {
			asks = append(asks, a)
		}
	}
	return asks, why
}

func newAsk(thread daemon.Thread, request daemon.Request) ask {
	params := gjson.ParseBytes(request.Params)
	a := ask{thread: thread, turn: params.Get("turnId").Str, request: request}
	a.Call, a.Opened = params.Get("itemId").Str, request.Seen
	started := params.Get("startedAtMs").Int()
	if started > 0 {
		a.Opened = time.UnixMilli(started)
	}
	// The request's own id starts again with each daemon, so it is no part of this one.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d", []string{request.Method, thread.ID, a.turn, a.Call, params.Get("approvalId").Str}, started))
	a.ID = fmt.Sprintf("wait_%x", sum[:12])
	if ownerOf(thread) != "" {
		a.Thread, a.Asker = thread.ID, cmp.Or(thread.Nickname, "sub-agent")
	}
	return a
}

const notUnderstood = "it asks in a way that the board does not understand"

// read fills in the call and its replies, or says why it cannot.
func (a *ask) read(params gjson.Result) (problem string) {
	switch a.request.Method {
	case "item/commandExecution/requestApproval":
		return a.readCommand(params)
	case "item/fileChange/requestApproval":
		return a.readPatch(params)
	case "item/permissions/requestApproval":
		return a.readPermissions(params)
	case "item/tool/requestUserInput":
		return a.readQuestions(params)
	case "mcpServer/elicitation/request":
		return "an MCP server asks"
	}
	return notUnderstood
}

// bookkeeping lists the fields of a request that do not bear on what one yes allows.
var bookkeeping = []string{
	"kind", "threadId", "turnId", "itemId", "approvalId", "startedAtMs", "commandActions", "availableDecisions",
	"proposedExecpolicyAmendment", "proposedNetworkPolicyAmendments", "isBlocking", "autoResolutionMs",
}

// inputNames gives a request's fields the names that they have in the model's call.
var inputNames = map[string]string{"reason": "justification", "cwd": "workdir", "additionalPermissions": "additional_permissions"}

// setInput takes the JSON object of a call, and adds each other field of the request.
// So one that a later Codex brings is seen before it is allowed.
func (a *ask) setInput(tool string, input []byte, params gjson.Result, used ...string) {
	input = input[:len(input)-1]
	for name, value := range params.ForEach {
		switch {
		case value.Type == gjson.Null, slices.Contains(bookkeeping, name.Str), slices.Contains(used, name.Str):
		case name.Str == "environmentId" && value.Str == "local", name.Str == "cwd" && value.Str == a.thread.Directory:
		default:
			if len(input) > len("{") {
				input = append(input, ',')
			}
			input = gjson.AppendJSONString(input, cmp.Or(inputNames[name.Str], name.Str))
			input = append(append(input, ':'), value.Raw...)
		}
	}
	input = append(input, '}')
	a.Tool, a.Input = tool, input
}

type decision struct {
	Decision string `json:"decision"`
}

// takeDecision never grants more than the one call. A decline lets the turn go on, though Codex does not list it.
func (a *ask) takeDecision() {
	a.allows, a.denial = map[string]any{"": decision{"accept"}}, decision{"decline"}
}

func (a *ask) readCommand(params gjson.Result) (problem string) {
	line, offered := params.Get("command").Str, params.Get("availableDecisions")
	switch {
	case cmp.Or(params.Get("kind").Str, "command") != "command", offered.IsArray() && !offered.Get(`#(=="accept")`).Exists():
		return notUnderstood
	case params.Get("networkApprovalContext").IsObject():
		a.setInput("network_access", []byte("{}"), params)
	case line == "":
		return notUnderstood
	default:
		a.setInput("bash", append(gjson.AppendJSONString([]byte(`{"command":`), scriptOf(line)), '}'), params, "command")
	}
	a.takeDecision()
	return ""
}

func (a *ask) readPatch(params gjson.Result) (problem string) {
	if a.request.Changes == nil {
		return "Codex did not say what its patch changes"
	}
	tool := rollout.AskedPatch(a.request.Changes)
	a.setInput(tool.Name, tool.Input, params)
	a.takeDecision()
	return ""
}

type grant struct {
	Permissions json.RawMessage `json:"permissions"`
	Scope       string          `json:"scope"`
}

func (a *ask) readPermissions(params gjson.Result) (problem string) {
	wanted := params.Get("permissions")
	if !wanted.IsObject() {
		return notUnderstood
	}
	a.setInput("request_permissions", []byte(`{"scope":"turn"}`), params)
	a.allows, a.denial = map[string]any{"": grant{json.RawMessage(wanted.Raw), "turn"}}, grant{json.RawMessage("{}"), "turn"}
	return ""
}
