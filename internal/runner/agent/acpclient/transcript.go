package acpclient

import (
	"fmt"
	"slices"
	"strings"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/model"
)

// transcriptLimit keeps a transcript well inside a model's context.
const transcriptLimit = 200 << 10

// transcript retells a conversation, keeping its end where it is too long.
func transcript(history []wire.Event) string {
	var lines []string
	size := 0
	for _, event := range slices.Backward(history) {
		line := transcriptLine(event)
		size += len(line)
		if size > transcriptLimit {
			lines = append(lines, "[what came before is left out]")
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return "You are taking over a conversation that you cannot load. This is its transcript, and the new message follows it.\n\n" + strings.Join(lines, "\n")
}

func transcriptLine(event wire.Event) string {
	switch event.Type {
	case model.UserMessage:
		return fmt.Sprintf("User: %.20000s", wire.Words(event.Content))
	case model.AgentToolUse:
		return fmt.Sprintf("You called %.100s: %.1000s", event.Name, event.Input)
	case model.AgentToolResult:
		return fmt.Sprintf("Result: %.1000s", wire.Words(event.Content))
	}
	return fmt.Sprintf("You: %.20000s", wire.Words(event.Content))
}
