package watched

import "blaiseboard/model"

// previewLimit bounds a preview. The message that replaces it is whole.
const previewLimit = 256 << 10

// preview gathers the text of the message that the agent is writing.
type preview struct {
	id      string
	written []byte
}

func (p *preview) take(e model.Event) {
	switch e.Type {
	case model.PreviewStart:
		*p = preview{id: e.Field("event.id")}
	case model.PreviewDelta:
		// A delta whose start was missed would show a text with no beginning.
		if e.Field("event_id") == p.id && len(p.written) < previewLimit {
			p.written = append(p.written, e.Field("delta.content.text")...)
		}
	case model.ModelRequestEnd, model.SessionIdle, model.SessionTerminated:
		*p = preview{}
	default:
		if e.ID == p.id {
			*p = preview{}
		}
	}
}

func (p *preview) text() string { return string(p.written) }
