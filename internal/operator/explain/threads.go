package explain

import (
	"cmp"
	"slices"

	"blaiseboard/internal/facts"
	"blaiseboard/internal/text/humanize"
	"blaiseboard/model"
)

// WithThreads returns a summary whose counts include the calls of the threads that were read. Only the other threads
// count as left out.
func WithThreads(sum model.Summary, ledger *facts.Ledger) *model.Summary {
	read := map[string]bool{}
	for _, thread := range ledger.SubAgents {
		if thread.Read && sum.Can(model.ServeThreadLogs) {
			read[thread.ID] = true
		}
	}
	if len(read) == 0 {
		return &sum
	}
	sum.SubAgents, sum.Tools, sum.UnseenCalls = len(ledger.SubAgents)-len(read), nil, 0
	for call := range ledger.Lines() {
		if call.Name == "" {
			sum.UnseenCalls++
			continue
		}
		sum.Tools = countCall(sum.Tools, call)
	}
	return &sum
}

func countCall(tools []model.ToolCount, call facts.Line) []model.ToolCount {
	at := slices.IndexFunc(tools, func(tool model.ToolCount) bool { return tool.Tool == call.Name })
	if at < 0 {
		at, tools = len(tools), append(tools, model.ToolCount{Tool: call.Name})
	}
	count := &tools[at]
	switch call.Permission {
	case model.PermissionAllow:
		count.Unasked++
	case model.PermissionAsk:
		count.Asked++
	case model.PermissionDeny:
		count.Blocked++
	default:
		count.Other++
	}
	return tools
}

// Thread describes a sub-agent in a line.
func Thread(thread facts.ThreadReport) string {
	words := cmp.Or(thread.Agent.Value, thread.ID) + ": " + thread.State.Words()
	if !thread.Read {
		return words + "; its own log was not read"
	}
	words += ", " + humanize.Count(thread.Calls, "call")
	if thread.CostCents != nil {
		words += ", " + thread.CostCents.String()
	}
	return words
}

// LeavesOut qualifies a count of calls, where some sub-agents' own logs have not been read.
func LeavesOut(subAgents int) string {
	return "leaves out the unasked calls of " + humanize.Count(subAgents, "sub-agent")
}
