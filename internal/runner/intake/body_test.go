package intake

import (
	"encoding/json"
	"errors"
	"testing"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// Whatever a client sends is either refused with a message, or stored as an event that a board can read.
func FuzzSend(f *testing.F) {
	f.Add(`{"events":[{"type":"user.message","content":[{"type":"text","text":"a\nb"}]},{"type":"user.interrupt"}]}`)
	f.Add(`{"events":[{"type":"user.tool_confirmation","tool_use_id":"x","result":"deny","deny_message":"[["}]}`)
	f.Add(`{"events":[{"type":"user.message","content":[{"type":"image","source":{"type":"base64"}}]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		var request wire.SendRequest
		var events []wire.Event
		err := Decode([]byte(body), &request)
		if err == nil {
			events, err = Events("events", request.Events)
		}
		if refusal := (*wire.Error)(nil); err != nil && (!errors.As(err, &refusal) || refusal.Message == "") {
			t.Fatalf("not a refusal: %v", err)
		}
		for _, event := range events {
			line, _ := wire.Encode(event)
			read, err := model.Decode(line)
			if err != nil || !read.Queued || read.ID != event.ID || json.Unmarshal(line, &wire.Event{}) != nil {
				t.Fatalf("%s cannot be read back: %v", line, err)
			}
		}
	})
}

// A session's settings are either refused with a message, or hold a cap that is above zero.
func FuzzCreateAndUpdate(f *testing.F) {
	f.Add(`{"agent":{"type":"agent","id":"a"},"title":"t","metadata":{"a":"b"},"initial_events":[{"type":"user.interrupt"}]}`)
	f.Add(`{"title":null,"metadata":{"a":null},"budget":{"type":"limit","max_list_cost":{"amount":"50","currency":"USD"}}}`)
	f.Fuzz(func(t *testing.T, body string) {
		check := func(err error, budget *wire.Budget) {
			var cents model.Cents
			if err == nil {
				cents, err = Cap(budget)
			}
			if refusal := (*wire.Error)(nil); err != nil && (!errors.As(err, &refusal) || refusal.Message == "") {
				t.Fatalf("not a refusal: %v", err)
			}
			if err == nil && (cents > 0) != (budget != nil) {
				t.Fatalf("%+v is a cap of %d", budget, cents)
			}
		}
		var create wire.CreateRequest
		err := Decode([]byte(body), &create)
		check(err, create.Budget)
		var update wire.UpdateRequest
		err = Decode([]byte(body), &update)
		check(err, update.Budget.Value)
	})
}
