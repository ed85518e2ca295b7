package claudecode

import (
	"cmp"
	"strings"

	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// readResult reads the record that ends a turn in stream-json.
func readResult(thread *agentlog.Thread, record agentlog.Value) {
	for denial := range record.Get("permission_denials").All() {
		thread.Blocked(denial.Get("tool_use_id").Str(), "permission was not granted")
	}
	thread.SessionTotal(totalTokens(record))
	thread.Cost(record.Get("total_cost_usd"))
	if thread.Failed() || thread.Interrupted() {
		return
	}
	thread.Start()
	subtype, reason := record.Get("subtype").Str(), record.Get("terminal_reason").Str()
	switch {
	case subtype == "error_max_budget_usd":
		thread.End(model.StopBudgetReached)
	case strings.HasPrefix(reason, "aborted"):
		thread.Interrupt()
	case record.Get("stop_reason").Is("refusal"):
		thread.End(model.StopRefusal)
	// The subtype can be success for a turn that failed.
	case record.Get("is_error").True() || subtype != "success":
		thread.Fail(failure(record))
	case reason == "" || reason == "completed":
		thread.End(model.StopEndTurn)
	default:
		thread.End(model.StopReason(reason))
	}
}

func failure(result agentlog.Value) string {
	var listed []string
	for message := range result.Get("errors").All() {
		listed = append(listed, message.Str())
	}
	return cmp.Or(result.Get("result").Str(), strings.Join(listed, "; "), strings.ReplaceAll(result.Get("subtype").Str(), "_", " "))
}

// totalTokens covers the sub-agents too. The stream's own messages count output tokens before the output is written, so
// their counts are too low.
func totalTokens(result agentlog.Value) (total model.Tokens) {
	for usage := range result.Get("modelUsage").All() {
		total.Add(model.Tokens{
			Input: usage.Get("inputTokens").Count(), Output: usage.Get("outputTokens").Count(),
			CacheRead: usage.Get("cacheReadInputTokens").Count(), CacheWrite: usage.Get("cacheCreationInputTokens").Count(),
		})
	}
	return total
}
