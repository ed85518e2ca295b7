package wire

import (
	"errors"
	"fmt"
	"strings"

	"blaiseboard/model"
)

// Input is an event as a client sends it.
type Input struct {
	Type            model.Type    `json:"type"`
	Content         []Block       `json:"content,omitempty"`
	ToolUseID       string        `json:"tool_use_id,omitempty"`
	Result          model.Verdict `json:"result,omitempty"`
	DenyMessage     string        `json:"deny_message,omitempty"`
	CustomToolUseID string        `json:"custom_tool_use_id,omitempty"`
	IsError         *bool         `json:"is_error,omitempty"`
	Thread          string        `json:"session_thread_id,omitempty"`
}

// Message returns the input that says text to the agent.
func Message(text string) Input { return Input{Type: model.UserMessage, Content: Text(text)} }

// Events checks the inputs in the named field of a request, and gives each an id.
func Events(field string, inputs []Input) ([]Event, error) {
	if len(inputs) > MaxEventsPerSend {
		return nil, Invalid("%s: more than the limit of %d events", field, MaxEventsPerSend)
	}
	events := make([]Event, len(inputs))
	for i, in := range inputs {
		event, err := in.event()
		if err != nil {
			return nil, Invalid("%s.%d.%v", field, i, err)
		}
		event.ID, event.Type = NewID("sevt"), in.Type
		events[i] = event
	}
	return events, nil
}

func (in Input) event() (Event, error) {
	if in.Thread != "" {
		return Event{}, errors.New("session_thread_id: not accepted: a call is answered by its id alone, and an interrupt stops the whole session")
	}
	switch in.Type {
	case model.UserMessage:
		if len(in.Content) == 0 {
			return Event{}, errors.New("content: a message needs at least one block")
		}
		return Event{Content: in.Content}, checkContent(in.Content)
	case model.UserInterrupt:
		return Event{}, nil
	case model.UserConfirmation:
		return Event{ToolUseID: in.ToolUseID, Result: in.Result, DenyMessage: in.DenyMessage}, in.checkVerdict()
	case model.UserCustomResult:
		if in.CustomToolUseID == "" {
			return Event{}, errors.New("custom_tool_use_id: required")
		}
		return Event{CustomToolUseID: in.CustomToolUseID, Content: in.Content, IsError: in.IsError}, checkContent(in.Content)
	}
	return Event{}, fmt.Errorf("type: this runner takes %s, %s, %s and %s, not %.64q",
		model.UserMessage, model.UserInterrupt, model.UserConfirmation, model.UserCustomResult, in.Type)
}

func (in Input) checkVerdict() error {
	switch {
	case in.ToolUseID == "":
		return errors.New("tool_use_id: required")
	case in.Result != model.Allow && in.Result != model.Deny:
		return errors.New(`result: must be "allow" or "deny"`)
	case in.Result == model.Allow && in.DenyMessage != "":
		return errors.New(`deny_message: only goes with "deny"`)
	}
	return nil
}

func checkContent(content []Block) error {
	for i, block := range content {
		switch {
		case block.Type == "text" && strings.TrimSpace(block.Text) == "":
			return fmt.Errorf("content.%d.text: must not be empty", i)
		case block.Type == "text" && block.Source == nil:
		case block.Type == "image" && block.Source != nil && block.Source.Type == "base64":
		default:
			return fmt.Errorf("content.%d: this runner takes text, and images in base64", i)
		}
	}
	return nil
}
