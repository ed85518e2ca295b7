package wire

import (
	"blaiseboard/model"
)

// Input is an event as a client sends it.
type Input struct {
	Type            model.Type    `json:"type"`
	Content         []Block       `json:"content,omitempty"`
	ToolUseID       string        `json:"tool_use_id,omitempty"`
	Result          model.Verdict `json:"result,omitempty"`
	DenyMessage     string        `json:"deny_message,omitempty"`
	Option          string        `json:"blaise_option,omitempty"`
	CustomToolUseID string        `json:"custom_tool_use_id,omitempty"`
	IsError         *bool         `json:"is_error,omitempty"`
	Thread          string        `json:"session_thread_id,omitempty"`
}

// Message returns the input that says text to the agent.
func Message(text string) Input { return Input{Type: model.UserMessage, Content: Text(text)} }

// Interrupt returns the input that stops a turn.
func Interrupt() Input { return Input{Type: model.UserInterrupt} }

// InterruptThread returns the input that stops one sub-agent.
func InterruptThread(thread string) Input { return Input{Type: model.UserInterrupt, Thread: thread} }

// Allow returns the input that lets a call run.
func Allow(call string) Input {
	return Input{Type: model.UserConfirmation, ToolUseID: call, Result: model.Allow}
}

// Choose returns the input that answers a question of our runner with one of its options. With no option it is [Allow].
func Choose(call, option string) Input {
	choice := Allow(call)
	choice.Option = option
	return choice
}

// Deny returns the input that refuses a call. The reason may be empty.
func Deny(call, reason string) Input {
	return Input{Type: model.UserConfirmation, ToolUseID: call, Result: model.Deny, DenyMessage: reason}
}

// CustomResult returns the input that gives a custom tool call its result.
func CustomResult(call, text string, failed bool) Input {
	result := Input{Type: model.UserCustomResult, CustomToolUseID: call, Content: Text(text)}
	if failed {
		result.IsError = &failed
	}
	return result
}

// A runner gives each command that it starts a mark in ProcessVariable. Our own client passes
// that on in ProcessHeader, so that the runner can refuse a verdict from under an agent.
const (
	ProcessVariable = "BLAISE_PROCESS"
	ProcessHeader   = "Blaise-Process"
)

// StoreHeader names a runner's store in each of its replies. A request that names another store in it is refused.
const StoreHeader = "Blaise-Store"
