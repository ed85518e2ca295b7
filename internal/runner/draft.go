package runner

import (
	"strings"
	"time"
	"unicode/utf8"

	"blaiseboard/internal/protocol/ids"
	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

const (
	// messageLimit is the size at which a message is logged. The rest of the text starts a new message.
	messageLimit = 1 << 20
	// deltaLimit keeps a preview, once escaped, inside a PostgreSQL notification.
	deltaLimit = 1024
	// draftSilence is how long text may stay unstored once no more of it comes.
	draftSilence = 3 * time.Second
)

// draft is the message that the agent is writing. Until it ends, it is only previewed.
type draft struct {
	writer   *writer
	id       string
	text     strings.Builder
	lastText time.Time
}

func (d *draft) add(text string) {
	w := d.writer
	for text != "" && w.ctx.Err() == nil {
		if d.id == "" {
			w.save() // What came before this message goes out before its previews.
			d.id = ids.New("sevt")
			w.runner.store.Preview(w.ctx, w.id, wire.PreviewStart(d.id))
		}
		n := min(len(text), deltaLimit)
		for n < len(text) && n > deltaLimit-utf8.UTFMax && !utf8.RuneStart(text[n]) {
			n--
		}
		d.text.WriteString(text[:n])
		w.runner.store.Preview(w.ctx, w.id, wire.PreviewDelta(d.id, text[:n]))
		text = text[n:]
		if d.text.Len() >= messageLimit {
			d.end()
		}
	}
	d.lastText = time.Now()
}

// silence yields once the draft has stood still for so long that it must be stored. With no draft it never does.
func (d *draft) silence() <-chan time.Time {
	if d.id == "" {
		return nil
	}
	return time.After(time.Until(d.lastText.Add(draftSilence)))
}

func (d *draft) end() {
	if d.id == "" {
		return
	}
	event := wire.Event{ID: d.id, Type: model.AgentMessage, Content: wire.Text(d.text.String())}
	*d = draft{writer: d.writer}
	d.writer.queueEdit(func(e *edit) { e.add(event) })
}
