package feed

import (
	"encoding/json"

	"blaiseboard/model"
)

// The bodies of the requests that the board sends.

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func textBlocks(text string) []textBlock {
	if text == "" {
		return nil
	}
	return []textBlock{{Type: "text", Text: text}}
}

type inputEvent struct {
	Type        model.Type    `json:"type"`
	Content     []textBlock   `json:"content,omitempty"`
	Call        string        `json:"tool_use_id,omitempty"`
	CustomCall  string        `json:"custom_tool_use_id,omitempty"`
	Result      model.Verdict `json:"result,omitempty"`
	DenyMessage string        `json:"deny_message,omitempty"`
	IsError     bool          `json:"is_error,omitempty"`
}

type sendBody struct {
	Events []inputEvent `json:"events"`
}

// budgetBody sends null to remove the cap.
type budgetBody struct {
	Budget json.RawMessage `json:"budget"`
}

type createBody struct {
	Agent       string          `json:"agent,omitempty"`
	Environment string          `json:"environment_id,omitempty"`
	Title       string          `json:"title,omitempty"`
	Budget      json.RawMessage `json:"budget,omitempty"`
	Events      []inputEvent    `json:"initial_events,omitempty"`
}
