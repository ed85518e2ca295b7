package model

import (
	"bytes"
	"maps"
	"slices"
	"time"
)

// Bounds on what a session remembers of calls. None limits what it awaits.
const (
	openLimit    = 4096
	settledLimit = 32
	toolLimit    = 64
)

// callBook tracks calls from their making to their answer.
type callBook struct {
	// made holds the calls with no answer or result, oldest first.
	made    []Event
	awaited []awaitedCall
	// settled holds the last awaited calls that no longer wait.
	settled []settledCall
	tools   map[string]ToolCount
}

type awaitedCall struct {
	Call
	// namedBy is the thread whose idle named it, or "" for the session's.
	namedBy string
}

type settledCall struct {
	Call
	// tentative is set while the answer is only queued, so that another may yet count.
	tentative bool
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
	return callBook{slices.Clone(b.made), slices.Clone(b.awaited), slices.Clone(b.settled), maps.Clone(b.tools)}
}

func (b *callBook) count(e Event) {
	if b.tools == nil {
		b.tools = map[string]ToolCount{}
	}
	name := e.callHead().Name()
	if _, known := b.tools[name]; !known && len(b.tools) >= toolLimit {
		name = "other tools"
	}
	n := b.tools[name]
	n.Tool = name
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
	b.tools[name] = n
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
	} else if e.Verdict != "" && !e.Queued {
		for i := range b.settled {
			if c := &b.settled[i]; c.ID == e.Call && c.tentative {
				c.Verdict, c.Answer, c.tentative = e.Verdict, e.ID, false
			}
		}
	}
	if made >= 0 && e.Verdict != Allow {
		b.made = slices.Delete(b.made, made, made+1)
	}
}

func (b *callBook) settle(c Call, tentative bool) {
	c.Input = ""
	if len(b.settled) == settledLimit {
		b.settled = slices.Delete(b.settled, 0, 1)
	}
	b.settled = append(b.settled, settledCall{c, tentative})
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
