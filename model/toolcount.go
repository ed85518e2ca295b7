package model

import "slices"

// toolLimit bounds how many tools a session counts by name.
const toolLimit = 64

// ToolCount counts a session's calls of one tool by what policy decided.
type ToolCount struct {
	Tool    string `json:"tool"`
	Unasked int    `json:"unasked,omitempty"`
	Asked   int    `json:"asked,omitempty"`
	Blocked int    `json:"blocked,omitempty"`
	// Other counts the calls whose permission the log does not give.
	Other int `json:"other,omitempty"`
}

// toolCounts counts a session's calls.
type toolCounts struct {
	counts []ToolCount
	// shared is set while a summary or a fork holds counts, so the next change must copy them first.
	shared bool
}

func (t *toolCounts) share() []ToolCount {
	t.shared = true
	return t.counts
}

func (t *toolCounts) add(e Event) {
	if t.shared {
		t.counts = slices.Clone(t.counts)
		t.shared = false
	}
	count := t.entry(e.callHead().Name())
	switch e.Permission {
	case PermissionAllow:
		count.Unasked++
	case PermissionAsk:
		count.Asked++
	case PermissionDeny:
		count.Blocked++
	default:
		count.Other++
	}
}

func (t *toolCounts) entry(tool string) *ToolCount {
	const overflow = "other tools"
	for i := range t.counts {
		if t.counts[i].Tool == tool {
			return &t.counts[i]
		}
	}
	if len(t.counts) >= toolLimit && tool != overflow {
		return t.entry(overflow)
	}
	t.counts = append(t.counts, ToolCount{Tool: tool})
	return &t.counts[len(t.counts)-1]
}
