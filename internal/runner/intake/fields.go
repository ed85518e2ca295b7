package intake

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// Limits on a request. A field that the runner does not know is refused, since
// ignoring it would hide that it has no effect.
const (
	MaxDepth         = 32
	MaxEventsPerSend = 100
	MaxTitleBytes    = 2000
	MaxMetadataKeys  = 16
	MaxMetadataBytes = 1024
)

// Events checks the inputs in the named field of a request, and gives each an id.
func Events(field string, inputs []wire.Input) ([]wire.Event, error) {
	if len(inputs) > MaxEventsPerSend {
		return nil, Invalid("%s: more than the limit of %d events", field, MaxEventsPerSend)
	}
	events := make([]wire.Event, len(inputs))
	for i, in := range inputs {
		event, err := eventOf(in)
		if err != nil {
			return nil, Invalid("%s.%d.%v", field, i, err)
		}
		event.ID, event.Type = ids.New("sevt"), in.Type
		events[i] = event
	}
	return events, nil
}

func eventOf(in wire.Input) (wire.Event, error) {
	if in.Thread != "" {
		return wire.Event{}, errors.New("session_thread_id: not accepted: a call is answered by its id alone, and an interrupt stops the whole session")
	}
	switch in.Type {
	case model.UserMessage:
		if len(in.Content) == 0 {
			return wire.Event{}, errors.New("content: a message needs at least one block")
		}
		return wire.Event{Content: in.Content}, checkContent(in.Content)
	case model.UserInterrupt:
		return wire.Event{}, nil
	case model.UserConfirmation:
		return wire.Event{ToolUseID: in.ToolUseID, Result: wire.Outcome{Value: string(in.Result)}, DenyMessage: in.DenyMessage, Option: in.Option}, checkVerdict(in)
	case model.UserCustomResult:
		if in.CustomToolUseID == "" {
			return wire.Event{}, errors.New("custom_tool_use_id: required")
		}
		return wire.Event{CustomToolUseID: in.CustomToolUseID, Content: in.Content, IsError: in.IsError}, checkContent(in.Content)
	}
	return wire.Event{}, fmt.Errorf("type: this runner takes %s, %s, %s and %s, not %.64q",
		model.UserMessage, model.UserInterrupt, model.UserConfirmation, model.UserCustomResult, in.Type)
}

func checkVerdict(in wire.Input) error {
	switch {
	case in.ToolUseID == "":
		return errors.New("tool_use_id: required")
	case in.Result != model.Allow && in.Result != model.Deny:
		return errors.New(`result: must be "allow" or "deny"`)
	case in.Result == model.Allow && in.DenyMessage != "":
		return errors.New(`deny_message: only goes with "deny"`)
	case in.Result == model.Deny && in.Option != "":
		return errors.New(`blaise_option: only goes with "allow"`)
	}
	return nil
}

func checkContent(content []wire.Block) error {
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

// CheckLabels refuses a title or metadata that is past its limit.
func CheckLabels(title string, metadata map[string]string) error {
	if len(title) > MaxTitleBytes {
		return Invalid("title: longer than the limit of %d bytes", MaxTitleBytes)
	}
	if len(metadata) > MaxMetadataKeys {
		return Invalid("metadata: more than the limit of %d keys", MaxMetadataKeys)
	}
	for key, value := range metadata {
		if len(key)+len(value) > MaxMetadataBytes {
			return Invalid("metadata.%.64s: longer than the limit of %d bytes", key, MaxMetadataBytes)
		}
	}
	return nil
}

// Cap checks a budget that a client sent. No budget is zero.
func Cap(b *wire.Budget) (model.Cents, error) {
	if b == nil {
		return 0, nil
	}
	cents, err := strconv.ParseUint(b.MaxListCost.Amount, 10, 40)
	switch {
	case b.Type != "limit":
		return 0, Invalid(`budget.type: must be "limit"`)
	case b.MaxListCost.Currency != "USD":
		return 0, Invalid(`budget.max_list_cost.currency: must be "USD"`)
	case err != nil || cents == 0:
		return 0, Invalid(`budget.max_list_cost.amount: must be a whole number of cents above zero, such as "50"`)
	}
	return model.Cents(cents), nil
}
