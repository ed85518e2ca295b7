package wire

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strings"

	"blaiseboard/model"
)

const headBytes = 256

// DecodeOrStandIn reads an event from a source. What cannot be read becomes a stand-in,
// so that the log shows it and the session stays on the board.
func DecodeOrStandIn(raw []byte) model.Event {
	e, err := model.Decode(raw)
	if err != nil {
		return StandIn(raw, err)
	}
	return e
}

// StandIn returns the stand-in for an event that starts with head. Its id comes
// from those bytes, and not from any id in them, which could be another event's.
func StandIn(head []byte, cause error) model.Event {
	head = head[:min(len(head), headBytes)]
	sum := fnv.New64a()
	_, _ = sum.Write(head)
	id := fmt.Sprintf("unreadable_%016x", sum.Sum64())
	raw, _ := json.Marshal(Event{ID: id, Type: model.Unreadable, Reason: cause.Error(), Starts: strings.ToValidUTF8(string(head), "")})
	return model.Event{ID: id, Type: model.Unreadable, Raw: raw}
}
