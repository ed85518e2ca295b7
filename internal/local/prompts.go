package local

import (
	"cmp"
	"slices"
	"time"

	"blaiseboard/internal/local/agent"
	"blaiseboard/model"
)

// closedLimit is how many prompts are remembered once they have closed.
const closedLimit = 16

// prompt is one wait, from when it opened until its log says what became of it.
type prompt struct {
	agent.Wait
	likeness uint64
	// closedAt is zero while it is open.
	closedAt time.Time
	// sent is the verdict that the agent took from this board, if any.
	sent model.Verdict
	// outcome is set once the log has settled it.
	outcome *model.Call
}

func (p *prompt) call() model.Call {
	call := model.Call{
		ID: p.ID, Tool: p.Tool, Server: p.Server, Input: string(p.Input), Permission: model.PermissionAsk,
		Thread: p.Thread, Asker: p.Asker, Since: p.Opened, Logged: p.Call, MayBeAnswered: p.MayBeAnswered,
	}
	if len(p.Options) > 0 {
		call.Question = &model.Question{Options: p.Options}
	}
	return call
}

// prompts holds a session's open prompts and its last closed ones, oldest first.
type prompts struct {
	list []*prompt
	// denied holds the likeness of each call that this board has denied. A log takes that for a policy's doing.
	denied map[uint64]bool
}

func (b *prompts) find(id string) *prompt {
	if i := slices.IndexFunc(b.list, func(p *prompt) bool { return p.ID == id }); i >= 0 {
		return b.list[i]
	}
	return nil
}

// observe takes in the waits that the agent has now.
func (b *prompts) observe(waits []agent.Wait, now time.Time) {
	closed := 0
	for _, p := range b.list {
		if !slices.ContainsFunc(waits, func(w agent.Wait) bool { return w.ID == p.ID }) {
			p.closedAt = cmp.Or(p.closedAt, now)
			closed++
		}
	}
	b.list = slices.DeleteFunc(b.list, func(p *prompt) bool {
		if p.closedAt.IsZero() || closed <= closedLimit {
			return false
		}
		closed--
		return true
	})
	for _, wait := range waits {
		p := b.find(wait.ID)
		if p == nil {
			p = &prompt{Wait: agent.Wait{Opened: now}}
			b.list = append(b.list, p)
		}
		wait.Opened = cmp.Or(wait.Opened, p.Opened)
		p.Wait, p.closedAt, p.outcome = wait, time.Time{}, nil
		whole := p.call()
		whole.Input = cmp.Or(string(wait.Whole), whole.Input)
		p.likeness = whole.Likeness()
	}
}

// answering notes a verdict before it goes, since its prompt may close before the agent has replied. An empty one takes that back.
func (b *prompts) answering(id string, verdict model.Verdict) {
	p := b.find(id)
	if p == nil {
		return
	}
	p.sent, p.outcome = verdict, nil
	if verdict == model.Deny {
		if b.denied == nil {
			b.denied = map[uint64]bool{}
		}
		b.denied[p.likeness] = true
	}
}

// describe also reports whether the log may yet change its answer.
func (b *prompts) describe(logged []loggedCall, turnIsOver bool) (open, closed []model.Call, awaitsLog bool) {
	for _, p := range b.list {
		if p.outcome != nil {
			closed = append(closed, *p.outcome)
			continue
		}
		call, match := p.call(), b.match(p, logged)
		if match != nil {
			call.Logged = match.id
		}
		hasEnded := match != nil && !match.endedAt.IsZero()
		// Where the next dialog follows at once, an answer in the terminal shows only in the log.
		if p.closedAt.IsZero() && (!p.MayBeAnswered || !hasEnded) {
			call.DeniedBefore = p.sent == "" && b.denied[p.likeness]
			open, awaitsLog = append(open, call), awaitsLog || call.Logged == "" || p.MayBeAnswered
			continue
		}
		call.Input, call.Question, call.MayBeAnswered = "", nil, false
		call.Fate, call.Verdict = fateOf(p, match, hasEnded || turnIsOver)
		if hasEnded && turnIsOver {
			p.outcome = &call
		}
		closed, awaitsLog = append(closed, call), awaitsLog || !hasEnded && !turnIsOver
	}
	return open, closed, awaitsLog
}

// match finds a prompt's call in the log. Where the agent gives no id, it takes only a
// call that no other could be mistaken for, since a wrong match would name the wrong decider.
func (b *prompts) match(p *prompt, logged []loggedCall) *loggedCall {
	var found *loggedCall
	for i := range logged {
		switch call := &logged[i]; {
		case p.Call != "" && call.id == p.Call:
			return call
		case p.Call != "" || call.likeness != p.likeness || !call.wasOpenAt(p.Opened):
		case found != nil:
			return nil
		default:
			found = call
		}
	}
	// The log may not have the other of two like calls yet.
	isRival := func(other *prompt) bool {
		ofOneCall := other == p || p.Whole != nil && other.Opened.Equal(p.Opened)
		return !ofOneCall && other.likeness == p.likeness && found.wasOpenAt(other.Opened)
	}
	if found == nil || slices.ContainsFunc(b.list, isRival) {
		return nil
	}
	return found
}

// fateOf says what became of a closed prompt, and which verdict counted. call may be nil. final is set where no more will be logged.
func fateOf(p *prompt, call *loggedCall, final bool) (model.Fate, model.Verdict) {
	if call == nil {
		call = &loggedCall{}
	}
	switch {
	case call.decider == thePerson:
		return model.FateTerminal, call.verdict
	case p.sent == "":
		return model.FateElsewhere, call.verdict
	case call.verdict != "" && call.verdict != p.sent:
		return model.FateElsewhere, call.verdict
	case call.decider == aHook && call.verdict == p.sent:
		return model.FateApplied, p.sent
	case call.verdict == p.sent && final:
		return model.FateAgreed, p.sent
	case final:
		return model.FateUnconfirmed, ""
	}
	return model.FateSent, ""
}
