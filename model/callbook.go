package model

import (
	"bytes"
	"slices"
	"time"
)

// Bounds on what a session remembers of calls. None limits what it awaits.
const (
	openLimit    = 4096
	settledLimit = 16
	toolLimit    = 64
)

// callBook tracks calls from their making to their answer.
type callBook struct {
	// made holds the calls with no answer or result, oldest first.
	made    []Event
	awaited []awaitedCall
	// settled holds the last awaited calls that no longer wait.
	settled []Call
	// tentative holds the settled calls whose answer is only queued, so that another may yet count.
	tentative []string
	tools     []ToolCount
	// shared is set while a summary holds tools. The settled and tentative
	// slices are always replaced and never changed.
	shared bool
}

type awaitedCall struct {
	Call
	// namedBy is the thread whose idle named it, or "" for the session's.
	namedBy string
}

// ToolCount counts a session's calls of one tool by what policy decided.
type ToolCount struct {
	Tool    string `json:"tool"`
	Unasked int    `json:"unasked,omitempty"`
	Asked   int    `json:"asked,omitempty"`
	Blocked int    `json:"blocked,omitempty"`
	// Other counts custom calls, and those whose permission the log does not give.
	Other int `json:"other,omitempty"`
}

func (b *callBook) clone() callBook {
	c := *b
	c.made, c.awaited, c.tools = slices.Clone(b.made), slices.Clone(b.awaited), slices.Clone(b.tools)
	return c
}

func (b *callBook) count(e Event) {
	if b.shared {
		b.tools, b.shared = slices.Clone(b.tools), false
	}
	find := func(name string) int {
		return slices.IndexFunc(b.tools, func(n ToolCount) bool { return n.Tool == name })
	}
	name := e.callHead().Name()
	if len(b.tools) >= toolLimit && find(name) < 0 {
		name = "other tools"
	}
	i := find(name)
	if i < 0 {
		i, b.tools = len(b.tools), append(b.tools, ToolCount{Tool: name})
	}
	n := &b.tools[i]
	switch e.Permission {
	case PermissionAllow:
		n.Unasked++
	case PermissionAsk:
		n.Asked++
	case PermissionDeny:
		n.Blocked++
	default:
		n.Other++
	}
}

func (b *callBook) open(e Event, keys *keySet) {
	b.count(e)
	if e.ID == "" || e.Permission == PermissionDeny || keys.has(hash(saltAnswered, e.ID)) {
		return
	}
	if len(b.made) >= openLimit {
		b.made = slices.Delete(b.made, 0, openLimit/2)
	}
	e.Raw = bytes.Clone(e.Raw)
	b.made = append(b.made, e)
	if i := b.findAwaited(e.ID); i >= 0 {
		b.awaited[i].Call = b.describe(e.ID, b.awaited[i].Since, keys)
	}
}

func (b *callBook) findMade(id string) int {
	for i := len(b.made) - 1; i >= 0; i-- {
		if b.made[i].ID == id {
			return i
		}
	}
	return -1
}

func (b *callBook) findAwaited(id string) int {
	return slices.IndexFunc(b.awaited, func(a awaitedCall) bool { return a.ID == id })
}

func (b *callBook) describe(id string, since time.Time, keys *keySet) Call {
	c := Call{ID: id}
	if i := b.findMade(id); i >= 0 {
		c = b.made[i].AsCall()
		c.DeniedBefore = keys.has(c.likeness())
	}
	c.Since = since
	return c
}

// await takes in the ids that an idle names. The session's idle speaks for
// everything; a thread's only for what that thread alone had named.
func (b *callBook) await(ids []string, thread string, at time.Time, keys *keySet) {
	if len(ids)+len(b.awaited) == 0 {
		return
	}
	fresh := make(map[string]bool, len(ids))
	for _, id := range ids {
		fresh[id] = !keys.has(hash(saltAnswered, id)) && !keys.has(hash(saltVoided, id))
	}
	kept := b.awaited[:0]
	for _, a := range b.awaited {
		if _, named := fresh[a.ID]; !named && (thread == "" || a.namedBy == thread) {
			continue
		}
		if thread == "" {
			a.namedBy = ""
		}
		fresh[a.ID] = false
		kept = append(kept, a)
	}
	for _, id := range ids {
		if fresh[id] {
			fresh[id] = false
			c := b.describe(id, at, keys)
			if c.Thread == "" {
				c.Thread = thread
			}
			kept = append(kept, awaitedCall{c, thread})
		}
	}
	b.awaited = kept
}

// answer takes in a confirmation or a result. Of two verdicts, the first processed counts.
func (b *callBook) answer(e Event, keys *keySet) {
	if e.Call == "" || e.Verdict == "" && !e.Type.IsResult() {
		return
	}
	keys.add(hash(saltAnswered, e.Call))
	made := b.findMade(e.Call)
	if made >= 0 && e.Verdict == Deny {
		keys.add(b.made[made].AsCall().likeness())
	}
	if i := b.findAwaited(e.Call); i >= 0 {
		c := b.awaited[i].Call
		c.Verdict, c.Answer = e.Verdict, e.ID
		b.awaited = slices.Delete(b.awaited, i, i+1)
		b.settle(c, e.Queued)
	} else if i := slices.Index(b.tentative, e.Call); i >= 0 && e.Verdict != "" && !e.Queued {
		b.tentative = slices.Delete(slices.Clone(b.tentative), i, i+1)
		b.settled = slices.Clone(b.settled)
		for j := range b.settled {
			if c := &b.settled[j]; c.ID == e.Call {
				c.Verdict, c.Answer = e.Verdict, e.ID
			}
		}
	}
	if made >= 0 && e.Verdict != Allow {
		b.made = slices.Delete(b.made, made, made+1)
	}
}

func (b *callBook) settle(c Call, tentative bool) {
	c.Input = ""
	b.settled = appendRecent(b.settled, c)
	if tentative {
		b.tentative = appendRecent(b.tentative, c.ID)
	}
}

func appendRecent[T any](list []T, item T) []T {
	return slices.Concat(list[max(0, len(list)-settledLimit+1):], []T{item})
}

// void ends the wait of one thread's calls, or of all for "", and reports whether any waited.
func (b *callBook) void(thread string, keys *keySet) bool {
	before := len(b.awaited)
	b.awaited = slices.DeleteFunc(b.awaited, func(a awaitedCall) bool {
		if thread != "" && a.Thread != thread {
			return false
		}
		keys.add(hash(saltVoided, a.ID))
		b.made = slices.DeleteFunc(b.made, func(e Event) bool { return e.ID == a.ID })
		a.Voided = true
		b.settle(a.Call, false)
		return true
	})
	return len(b.awaited) < before
}

// dropUnasked forgets the main thread's calls that a turn left with no result.
func (b *callBook) dropUnasked() {
	b.made = slices.DeleteFunc(b.made, func(e Event) bool { return e.Permission == PermissionAllow && e.Thread == "" })
}

func (b *callBook) anyAnswered(ids []string, keys *keySet) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return keys.has(hash(saltAnswered, id)) })
}
