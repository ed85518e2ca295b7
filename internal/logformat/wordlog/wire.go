package wordlog

import (
	"encoding/json"

	"blaiseboard/model"
)

// wireEvent is the event that a line stands for, as the protocol would write it.
type wireEvent struct {
	ID   string     `json:"id"`
	Type model.Type `json:"type"`
	// Processed is empty and not absent: the time is unknown, but nothing is queued.
	Processed   string           `json:"processed_at"`
	Content     []wireBlock      `json:"content,omitempty"`
	Description string           `json:"description,omitempty"`
	Name        string           `json:"name,omitempty"`
	Server      string           `json:"mcp_server_name,omitempty"`
	Input       json.RawMessage  `json:"input,omitempty"`
	Permission  model.Permission `json:"evaluated_permission,omitempty"`
	Call        string           `json:"tool_use_id,omitempty"`
	CustomCall  string           `json:"custom_tool_use_id,omitempty"`
	Result      model.Verdict    `json:"result,omitempty"`
	DenyMessage string           `json:"deny_message,omitempty"`
	IsError     bool             `json:"is_error,omitempty"`
	Thread      string           `json:"session_thread_id,omitempty"`
	Stop        *wireStop        `json:"stop_reason,omitempty"`
	Error       *wireError       `json:"error,omitempty"`
	Usage       *wireUsage       `json:"usage,omitempty"`
	Budget      json.RawMessage  `json:"budget,omitempty"`
	Title       string           `json:"title,omitempty"`
	Environment *wireEnvironment `json:"environment,omitempty"`
	Reason      string           `json:"reason,omitempty"`
	Note        string           `json:"note,omitempty"`
}

type wireBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type wireStop struct {
	Type model.StopReason `json:"type"`
	IDs  []string         `json:"event_ids,omitempty"`
}

type wireError struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
	Server  string `json:"mcp_server_name,omitempty"`
	Retry   struct {
		Type string `json:"type"`
	} `json:"retry_status,omitzero"`
}

type wireUsage struct {
	Cost json.RawMessage `json:"list_cost,omitempty"`
}

type wireEnvironment struct {
	State string `json:"state"`
}
