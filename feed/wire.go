package feed

import (
	"strconv"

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

type money struct {
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
}

type budget struct {
	Type  string `json:"type"`
	Limit money  `json:"max_list_cost"`
}

func budgetFor(limit model.Cap) *budget {
	if !limit.Set {
		return nil
	}
	return &budget{Type: "limit", Limit: money{Amount: strconv.FormatInt(int64(limit.Cents), 10), Currency: "USD"}}
}

// budgetBody sends null to remove the cap.
type budgetBody struct {
	Budget *budget `json:"budget"`
}

type createBody struct {
	Agent       string       `json:"agent,omitempty"`
	Environment string       `json:"environment_id,omitempty"`
	Title       string       `json:"title,omitempty"`
	Budget      *budget      `json:"budget,omitempty"`
	Events      []inputEvent `json:"initial_events,omitempty"`
}
