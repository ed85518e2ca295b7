package acpclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/plug"
	"blaiseboard/model"
)

// auditor fails the test on any report that would mislead a board.
type auditor struct {
	nobody
	t *testing.T
	// finished says, for each call that was logged, whether it has its result.
	finished map[string]bool
}

// unconnected returns a client with no process, to which a test hands what an agent would send.
// Unless the test gives it a place, no file can be looked at.
func unconnected(launcher Launcher, launch agent.Launch) *client {
	if launch.Place.Machine == nil {
		launch.Place.Machine = nowhere{}
	}
	lines := newLineReader(nil, io.Discard)
	c := launcher.newClient(&conversation{process: &process{lines: lines}, settings: launcher.Settings}, launch)
	c.permissions.alive = func() bool { return true }
	c.live.Store(true)
	return c
}

type nowhere struct{ plug.Machine }

func (nowhere) Start(context.Context, plug.Command) (plug.Process, error) {
	return nil, errors.New("there is no such place")
}

func (a auditor) Spend(cost agent.Micros) {
	if cost < 0 {
		a.t.Fatalf("the cost fell by %d", -cost)
	}
}

func (a auditor) Use(call agent.Call) string {
	event := wire.Event{ID: ids.New("sevt"), Type: model.AgentToolUse, Name: call.Tool, Input: call.Input}
	a.Log(event)
	return event.ID
}

func (a auditor) Log(event wire.Event) {
	if _, err := wire.Encode(event); err != nil {
		a.t.Fatalf("%+v cannot be stored: %v", event, err)
	}
	switch event.Type {
	case model.AgentToolUse:
		if event.Name == "" || !gjson.ParseBytes(event.Input).IsObject() {
			a.t.Fatalf("a call of %q has the input %s", event.Name, event.Input)
		}
		a.finished[event.ID] = false
	case model.AgentToolResult:
		if finished, logged := a.finished[event.ToolUseID]; finished || !logged {
			a.t.Fatalf("a result for %q, which is no open call", event.ToolUseID)
		}
		a.finished[event.ToolUseID] = true
	}
}

// Whatever updates an agent sends, each call is logged with an object for its input, and gets one result at most.
func FuzzUpdates(f *testing.F) {
	f.Add(`{"sessionUpdate":"tool_call","toolCallId":"a","title":"ls","kind":"execute","rawInput":[1]}
{"sessionUpdate":"tool_call_update","toolCallId":"a","status":"in_progress","content":[{"type":"diff","path":"/a","newText":"b"}]}
{"sessionUpdate":"tool_call_update","toolCallId":"a","status":"completed","rawOutput":{"a":1}}
{"sessionUpdate":"tool_call_update","toolCallId":"a","status":"failed"}`)
	f.Add(`{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":1e300,"currency":"usd"}}
{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":0.5,"currency":"USD"}}
{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"hi"}}`)
	f.Add(`{"sessionUpdate":"tool_call","toolCallId":"a","kind":"execute","rawInput":{"cmd":"a","cmd":1,"agent_says":{}},"content":{"type":"diff"},"locations":[1,{"path":2}]}
{"sessionUpdate":"plan","entries":[{"content":"a"},3]}
{"sessionUpdate":"config_option_update","configOptions":[{"id":"mode","currentValue":"auto","options":[{"options":[{"value":"a"}]}]}]}`)
	f.Fuzz(func(t *testing.T, updates string) {
		c := unconnected(Launcher{Patience: time.Hour}, agent.Launch{Report: auditor{t: t, finished: map[string]bool{}}})
		for update := range strings.Lines(updates) {
			// What is not JSON never gets past the reader of lines.
			if params := json.RawMessage(`{"sessionId":"s","update":` + update + `}`); json.Valid(params) {
				_, _ = c.handle(t.Context(), acp.ClientMethodSessionUpdate, params)
			}
		}
		c.endTurn(true)
	})
}
