package codex

import (
	"blaiseboard/internal/logformat/agentlog"
	"blaiseboard/model"
)

// usageBook counts each response once. Newer files give a record for each, and all give running totals.
type usageBook struct {
	// inherits is set until the first total of a file that goes on from another's count.
	inherits bool
	total    model.Tokens
	// response is the last that had a record, and counted is set until a total has taken it in.
	response string
	counted  bool
}

func (b *usageBook) ofResponse(record agentlog.Value) model.Tokens {
	id := record.Get("response_id").Str()
	if id != "" && id == b.response {
		return model.Tokens{}
	}
	b.response, b.counted = id, true
	return tokensOf(record.Get("usage"))
}

// ofTotal returns what a running total adds.
func (b *usageBook) ofTotal(info agentlog.Value) model.Tokens {
	total, last := tokensOf(info.Get("total_token_usage")), info.Get("last_token_usage")
	if total == b.total || !info.Get("total_token_usage").IsObject() {
		return model.Tokens{}
	}
	before := *b
	b.total, b.inherits, b.counted = total, false, false
	switch {
	case before.counted:
		return model.Tokens{}
	case before.inherits && last.IsObject():
		return tokensOf(last)
	case total.Output < before.total.Output:
		return total // A resumed session may count from zero again.
	}
	return agentlog.Above(total, before.total)
}

// skip takes in a total that was copied.
func (b *usageBook) skip(info agentlog.Value) {
	if total := info.Get("total_token_usage"); total.IsObject() {
		b.total = tokensOf(total)
	}
}

// tokensOf takes the cache's share out of the input, as the protocol counts them apart.
func tokensOf(usage agentlog.Value) model.Tokens {
	read, written := usage.Get("cached_input_tokens").Count(), usage.Get("cache_write_input_tokens").Count()
	return model.Tokens{
		Input: max(0, usage.Get("input_tokens").Count()-read-written), Output: usage.Get("output_tokens").Count(),
		CacheRead: read, CacheWrite: written,
	}
}
