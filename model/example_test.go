package model_test

import (
	"fmt"

	"blaiseboard/model"
)

func ExampleSession() {
	var session model.Session
	for _, raw := range []string{
		`{"id":"1","type":"agent.tool_use","name":"bash","input":{"command":"make"},"evaluated_permission":"ask"}`,
		`{"id":"2","type":"session.status_idle","stop_reason":{"type":"requires_action","event_ids":["1"]}}`,
	} {
		if event, err := model.Decode([]byte(raw)); err == nil {
			session.Apply(event)
		}
	}
	summary := session.Summary()
	fmt.Println(summary.State, "-", summary.Reason)
	// Output: needs_action - bash: make
}
