// Package standin makes the event that takes the place of one that could not be read.
package standin

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strings"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

const headBytes = 256

// Decode reads an event from a source. What cannot be read becomes a stand-in,
// so that the log shows it and the session stays on the board.
func Decode(raw []byte) model.Event {
	e, err := model.Decode(raw)
	if err != nil {
		return For(raw, err)
	}
	return e
}

// For returns the stand-in for an event that starts with head. Its id comes
// from those bytes, and not from any id in them, which could be another event's.
func For(head []byte, cause error) model.Event {
	head = head[:min(len(head), headBytes)]
	sum := fnv.New64a()
	_, _ = sum.Write(head)
	id := fmt.Sprintf("unreadable_%016x", sum.Sum64())
	raw, _ := json.Marshal(wire.Event{ID: id, Type: model.Unreadable, Reason: cause.Error(), Starts: strings.ToValidUTF8(string(head), "")})
	return model.Event{ID: id, Type: model.Unreadable, Raw: raw}
}
