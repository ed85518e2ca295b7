package model

import (
	"bytes"
	"strings"
)

// unreadLimit is the largest message that is kept whole, to be read later.
const unreadLimit = 2 << 10

// lastMessage is the end of the agent's last message with any words, which is where it asks or concludes.
// Most messages are replaced before anyone looks, so a plain one is read only when it is wanted.
type lastMessage struct {
	end string
	// unread is used again for the next message, so a fork needs its own.
	unread []byte
}

func (m *lastMessage) clone() lastMessage { return lastMessage{m.end, bytes.Clone(m.unread)} }

func (m *lastMessage) take(e Event) {
	if len(e.Raw) <= unreadLimit && startsWithWords(e.Raw) {
		*m = lastMessage{unread: append(m.unread[:0], e.Raw...)}
	} else if end := endOf(e); end != "" {
		*m = lastMessage{end: end}
	}
}

func (m *lastMessage) text() string {
	if len(m.unread) == 0 {
		return m.end
	}
	return endOf(Event{Raw: m.unread})
}

// startsWithWords knows only the two usual spellings of a message whose first block starts with a letter.
func startsWithWords(raw []byte) bool {
	_, block, _ := bytes.Cut(raw, []byte(`"content":[{`))
	text, found := bytes.CutPrefix(bytes.TrimPrefix(block, []byte(`"type":"text",`)), []byte(`"text":"`))
	return found && len(text) > 0 && text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z'
}

func endOf(e Event) string {
	text := strings.TrimSpace(e.Text())
	if len(text) <= briefLimit {
		return strings.Clone(text)
	}
	return "…" + strings.ToValidUTF8(text[len(text)-briefLimit:], "")
}
