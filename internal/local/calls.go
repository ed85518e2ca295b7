package local

import (
	"slices"
	"strings"
	"time"

	"blaiseboard/model"
)

// recentCalls is how many of a log's calls are kept, to tell what became of a prompt.
const recentCalls = 256

// loggedCall is what an agent's log says of one call.
type loggedCall struct {
	id       string
	likeness uint64
	// endedAt is zero until it has a result.
	madeAt, endedAt time.Time
	// verdict is empty where the log does not show one.
	verdict model.Verdict
	decider decider
}

// decider is who the log says gave a verdict.
type decider int

const (
	notNamed decider = iota
	aHook
	thePerson
)

// callBook collects the newest calls of a log.
type callBook struct{ calls []loggedCall }

func (b *callBook) take(e model.Event) {
	if e.Type.IsCall() {
		b.calls = append(b.calls[max(0, len(b.calls)-recentCalls+1):], loggedCall{id: e.ID, likeness: e.AsCall().Likeness(), madeAt: e.At})
		return
	}
	if e.Call == "" {
		return
	}
	for i, call := range slices.Backward(b.calls) {
		if call.id == e.Call {
			b.calls[i].take(e)
			return
		}
	}
}

func (c *loggedCall) take(e model.Event) {
	switch {
	case e.Verdict != "":
		c.verdict = e.Verdict
	case e.Type == model.CallBlocked:
		c.verdict = model.Deny
	case e.Type == model.CallAllowed:
		c.verdict = model.Allow
	case e.Type.IsResult() && c.endedAt.IsZero():
		c.endedAt = e.At
		// Only Claude Code names the decider. A call that ended well was allowed, whoever did that.
		switch source := e.Field("record.permissionDecision.source"); {
		case source == "hook":
			c.decider = aHook
		case strings.HasPrefix(source, "user_"):
			c.decider = thePerson
		case c.verdict == "" && !e.IsError:
			c.verdict = model.Allow
		}
	}
}

// wasOpenAt reports whether the call had been made, and had not ended, at a time.
func (c *loggedCall) wasOpenAt(at time.Time) bool {
	return !c.madeAt.After(at) && (c.endedAt.IsZero() || !c.endedAt.Before(at))
}
