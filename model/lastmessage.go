package model

import (
	"bytes"
	"strings"
)

// unreadLimit is the largest message that is kept whole, to be read later.
const unreadLimit = 2 << 10

// lazyText is what a session keeps of a message. Most are replaced before anyone looks, so a short one is read only when it is wanted.
type lazyText struct {
	kept string
	// unread is used again for the next message, so a fork needs its own.
	unread []byte
}

func (m *lazyText) clone() lazyText { return lazyText{m.kept, bytes.Clone(m.unread)} }

func (m *lazyText) set(text string) { m.kept, m.unread = text, m.unread[:0] }

func (m *lazyText) takeRequest(e Event) {
	if len(e.Raw) <= unreadLimit && e.Type == UserMessage {
		m.unread = append(m.unread[:0], e.Raw...)
	} else {
		m.set(startOf(e))
	}
}

// takeAnswer keeps only a message with any words. Its end is where the agent asks or concludes.
func (m *lazyText) takeAnswer(e Event) {
	if len(e.Raw) <= unreadLimit && startsWithWords(e.Raw) {
		m.unread = append(m.unread[:0], e.Raw...)
	} else if end := endOf(e); end != "" {
		m.set(end)
	}
}

// read lets go of the whole message, and keeps a part.
func (m *lazyText) read(part func(Event) string) string {
	if len(m.unread) > 0 {
		m.kept = part(Event{Raw: m.unread})
	}
	m.unread = nil
	return m.kept
}

func wordsOf(request Event) string {
	if request.Type == UserOutcome {
		return request.Field("description")
	}
	return request.Text()
}

func startOf(request Event) string { return clip(wordsOf(request), requestLimit) }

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
