// Package wiretest writes the protocol's events from a shorthand, for tests and benchmarks.
package wiretest

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	"blaiseboard/model"
)

// Epoch is the time of event 0. Event n comes n milliseconds later.
var Epoch = time.Date(2026, 11, 2, 9, 0, 0, 0, time.UTC)

type object = map[string]any

var plainTypes = map[string]model.Type{
	"running": model.SessionRunning, "rescheduled": model.SessionRescheduled, "terminated": model.SessionTerminated,
	"deleted": model.SessionDeleted, "interrupt": model.UserInterrupt, "thinking": model.AgentThinking,
	"thread-running": model.ThreadRunning, "thread-ended": model.ThreadTerminated,
	"idle": model.SessionIdle, "thread-idle": model.ThreadIdle, "message": model.UserMessage, "says": model.AgentMessage,
}

// Raw writes one event. The line is a verb and its words:
//
//	message TEXT · says TEXT · running · rescheduled · terminated · interrupt
//	call ID TOOL PERMISSION [COMMAND] · custom ID TOOL · result ID [TEXT] · custom-result ID
//	confirm ID VERDICT · idle REASON [ID...] · thread-running · thread-idle REASON [ID...]
//	usage CENTS [CAP] · cap CENTS|none · error TYPE RETRY MESSAGE · any.other.type
//
// The words id=X, thread=X and queued may come anywhere, and a JSON object at the end adds fields.
func Raw(id string, at time.Time, line string) []byte {
	e := object{"id": id, "processed_at": at.UTC().Format(time.RFC3339Nano)}
	line, extra, _ := strings.Cut(line, " {")
	var words []string
	for word := range strings.FieldsSeq(line) {
		switch name, value, set := strings.Cut(word, "="); {
		case set && name == "id":
			e["id"] = value
		case set && name == "thread":
			e["session_thread_id"] = value
		case word == "queued":
			e["processed_at"] = nil
		default:
			words = append(words, word)
		}
	}
	maps.Copy(e, fields(words[0], words[1:]))
	if extra != "" {
		if err := json.Unmarshal([]byte("{"+extra), &e); err != nil {
			panic(fmt.Sprintf("wiretest: %q: %v", extra, err))
		}
	}
	raw, _ := json.Marshal(e)
	return raw
}

func fields(verb string, w []string) object {
	text := func(from int) []object { return []object{{"type": "text", "text": strings.Join(w[from:], " ")}} }
	budget := func(cents string) any {
		if cents == "none" {
			return nil
		}
		return object{"type": "limit", "max_list_cost": object{"amount": cents, "currency": "USD"}}
	}
	switch verb {
	case "message", "says":
		return object{"type": plainTypes[verb], "content": text(0)}
	case "call":
		return object{"type": model.AgentToolUse, "id": w[0], "name": w[1], "evaluated_permission": w[2], "input": object{"command": strings.Join(w[3:], " ")}}
	case "custom":
		return object{"type": model.AgentCustomUse, "id": w[0], "name": w[1], "input": object{}}
	case "result":
		return object{"type": model.AgentToolResult, "tool_use_id": w[0], "content": text(1)}
	case "custom-result":
		return object{"type": model.UserCustomResult, "custom_tool_use_id": w[0], "content": text(1)}
	case "confirm":
		return object{"type": model.UserConfirmation, "tool_use_id": w[0], "result": w[1]}
	case "idle", "thread-idle":
		e := object{"type": plainTypes[verb]}
		if len(w) > 0 {
			e["stop_reason"] = object{"type": w[0], "event_ids": w[1:]}
		}
		return e
	case "usage":
		e := object{"type": model.SessionUsage, "usage": object{"list_cost": object{"amount": w[0], "currency": "USD"}}}
		if len(w) > 1 {
			e["budget"] = budget(w[1])
		}
		return e
	case "cap":
		return object{"type": model.SessionUpdated, "budget": budget(w[0])}
	case "error":
		return object{"type": model.SessionError, "error": object{"type": w[0], "retry_status": object{"type": w[1]}, "message": strings.Join(w[2:], " ")}}
	}
	if t, known := plainTypes[verb]; known {
		return object{"type": t}
	}
	return object{"type": verb}
}

// Event is [Raw] for the nth event of a log, decoded.
func Event(n int, line string) model.Event {
	e, err := model.Decode(Raw(fmt.Sprintf("e%d", n), Epoch.Add(time.Duration(n)*time.Millisecond), line))
	if err != nil {
		panic(fmt.Sprintf("wiretest: %q: %v", line, err))
	}
	return e
}

// Log makes an event of each line.
func Log(lines ...string) model.Events {
	log := make(model.Events, len(lines))
	for i, line := range lines {
		log[i] = Event(i+1, line)
	}
	return log
}

// Summary is what one clean read of a log gives.
func Summary(log model.Log) model.Summary {
	var s model.Session
	for i := range log.Len() {
		s.Apply(log.Event(i))
	}
	return s.Summary()
}

// Row is a live row for a session with these events.
func Row(id string, lines ...string) *model.Row {
	row := &model.Row{Summary: Summary(Log(lines...)), Source: "test", Link: model.Link{State: model.Live}}
	row.ID, row.Title = id, "title of "+id
	return row
}
