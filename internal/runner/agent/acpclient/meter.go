package acpclient

import (
	"math"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"blaiseboard/internal/protocol/wire"
	"blaiseboard/internal/runner/agent"
	"blaiseboard/internal/runner/agent/quirks"
)

// maxDollars keeps a nonsensical cost from overflowing the total.
const maxDollars = 1e9

// meter turns what an agent reports of its cost and tokens into what it has used since the last report.
type meter struct {
	report  agent.Reporter
	reading quirks.Tokens

	mu sync.Mutex
	// cost and tokens are the agent's running totals.
	cost   agent.Micros
	tokens wire.Tokens
	// givesTotals is set once the agent has given a running total of tokens, which makes its counts for each turn redundant.
	givesTotals bool
}

func (m *meter) carryOver(stored agent.Memory) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cost, m.tokens = stored.Reported, stored.ReportedTokens
}

func (m *meter) saveTotals(stored *agent.Memory) {
	m.mu.Lock()
	defer m.mu.Unlock()
	stored.Reported, stored.ReportedTokens = m.cost, m.tokens
}

// takeCost adds the rise in the agent's running total. A total that fell has started again from zero.
func (m *meter) takeCost(cost gjson.Result) {
	amount := cost.Get("amount")
	if !strings.EqualFold(cost.Get("currency").Str, "USD") || amount.Type != gjson.Number || amount.Num < 0 {
		return
	}
	total := agent.Micros(math.Round(min(amount.Num, maxDollars) * 100 * float64(agent.Cent)))
	m.mu.Lock()
	defer m.mu.Unlock()
	if total < m.cost {
		m.cost = 0
	}
	m.report.Spend(total - m.cost)
	m.cost = total
}

// takeTotal is takeCost for tokens.
func (m *meter) takeTotal(total wire.Tokens) {
	m.mu.Lock()
	defer m.mu.Unlock()
	rise := wire.Tokens{
		Input: total.Input - m.tokens.Input, Output: total.Output - m.tokens.Output,
		CacheRead: total.CacheRead - m.tokens.CacheRead, CacheCreation: total.CacheCreation - m.tokens.CacheCreation,
	}
	if min(rise.Input, rise.Output, rise.CacheRead, rise.CacheCreation) < 0 {
		rise = total
	}
	m.report.Count(rise)
	m.tokens = total
	m.givesTotals = true
}

// takeTurn reads the usage in the answer to a prompt.
func (m *meter) takeTurn(usage gjson.Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !usage.IsObject() || m.givesTotals {
		return
	}
	used := wire.Tokens{
		Input: usage.Get("inputTokens").Int(), Output: usage.Get("outputTokens").Int(),
		CacheRead: usage.Get("cachedReadTokens").Int(), CacheCreation: usage.Get("cachedWriteTokens").Int(),
	}
	switch m.reading {
	case quirks.LastReplyOnly:
		m.report.Miss(agent.TokensUnknown)
		return
	case quirks.InputHasCache:
		used.Input = max(0, used.Input-used.CacheRead)
	case quirks.AsSpecified:
	}
	m.report.Count(used)
}
