package acpclient

import (
	"cmp"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// threadUnder returns the thread of the sub-agent that a call started, and logs it the first time. For no call it returns "".
func (t *tracker) threadUnder(parentID string) string {
	if parentID == "" {
		return ""
	}
	parent := cmp.Or(t.find(parentID), &toolCall{})
	if parent.id == "" {
		*parent = toolCall{id: parentID, phase: finished}
		t.calls = append(t.calls, parent)
	}
	if parent.started != "" {
		return parent.started
	}
	if parent.phase == unlogged {
		t.logAs(parent, model.PermissionAllow)
	}
	parent.started = ids.New("sthr")
	name := parent.said.RawInput().Get("description").Str
	t.report.Log(wire.Event{Type: model.ThreadCreated, Thread: parent.started, AgentName: name})
	if parent.phase != finished {
		t.report.Log(wire.Event{Type: model.ThreadRunning, Thread: parent.started, AgentName: name})
	}
	return parent.started
}

// endThread logs the end of the sub-agent that a call started, if it started one.
func (t *tracker) endThread(call *toolCall, failed bool) {
	if call.started == "" {
		return
	}
	idle := wire.Idle(model.StopEndTurn)
	if failed {
		idle = wire.Idle(model.StopRetriesExhausted)
	}
	idle.Type, idle.Thread = model.ThreadIdle, call.started
	t.report.Log(idle)
}
