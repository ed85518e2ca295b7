package wire

import "blaiseboard/model"

// Preview is a piece of a message that is still being written. It is never stored.
type Preview struct {
	Type    model.Type    `json:"type"`
	Event   *previewed    `json:"event,omitempty"`
	EventID string        `json:"event_id,omitempty"`
	Delta   *previewDelta `json:"delta,omitempty"`
}

type previewed struct {
	ID   string     `json:"id"`
	Type model.Type `json:"type"`
}

type previewDelta struct {
	Type    string `json:"type"`
	Index   int    `json:"index"`
	Content Block  `json:"content"`
}

// PreviewStart announces the message that will have this id.
func PreviewStart(id string) *Preview {
	return &Preview{Type: model.PreviewStart, Event: &previewed{id, model.AgentMessage}}
}

// PreviewDelta carries the next piece of that message.
func PreviewDelta(id, text string) *Preview {
	return &Preview{Type: model.PreviewDelta, EventID: id, Delta: &previewDelta{Type: "content_delta", Content: Block{Type: "text", Text: text}}}
}
