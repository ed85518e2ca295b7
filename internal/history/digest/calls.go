package digest

import (
	"sort"
	"time"

	"blaiseboard/model"
)

// Decision says how a call came to run, or not to.
type Decision uint8

// The decisions.
const (
	NotStated Decision = iota
	Unasked
	Asks
	Allowed
	Denied
	Blocked
)

// Outcome is what a call came to.
type Outcome uint8

// The outcomes. A call that was denied or blocked did not run, so it did not fail.
const (
	Open Outcome = iota
	Succeeded
	Failed
	NotRun
	// NoResult is for a call whose turn or thread stopped before a result was seen.
	NoResult
)

// Call is one use of a tool.
type Call struct {
	// Result is the position of its result, or 0.
	Position, Result int
	// Tool is its place in Tools, and Entry in Entries. Work is the entry that heads it.
	Tool, Entry, Work int
	// Took runs from when it could start, so it leaves out a wait for a verdict. It is zero where it is not known.
	Took     time.Duration
	Decision Decision
	Outcome  Outcome
}

// ToolTotal adds up the calls of one tool.
type ToolTotal struct {
	Name          string
	Calls, Failed int
	Took          time.Duration
}

// callBook finds the call that a verdict or a result belongs to.
type callBook struct {
	// open holds the calls under way, and lapsed those whose result is no longer expected.
	open, lapsed map[string]openCall
	// openByThread holds the ids in open, so that a thread that stops costs only its own calls.
	openByThread map[string]map[string]bool
	tools        map[string]int
	// asking counts the open calls that wait for a verdict.
	asking int
}

type openCall struct {
	index  int
	thread string
	began  time.Time
}

func (b *callBook) putOpen(id string, call openCall) {
	b.dropOpen(id) // Another thread may have used the same id.
	if b.openByThread == nil {
		b.openByThread = map[string]map[string]bool{}
	}
	if b.openByThread[call.thread] == nil {
		b.openByThread[call.thread] = map[string]bool{}
	}
	b.open[id] = call
	b.openByThread[call.thread][id] = true
}

func (b *callBook) dropOpen(id string) {
	if call, isOpen := b.open[id]; isOpen {
		delete(b.open, id)
		delete(b.openByThread[call.thread], id)
	}
}

func (d *Digest) addToCalls(e model.Event, ofChild bool) {
	switch {
	case e.Type.IsCall():
		d.addCall(e)
	case e.Call != "":
		d.answerCall(e)
	case ofChild && (e.Type == model.ThreadIdle || e.Type == model.ThreadTerminated):
		if stop, _ := e.Stop(); stop != model.StopRequiresAction {
			d.giveUpOnCallsOf(e.Thread)
		}
	}
}

func (d *Digest) addCall(e model.Event) {
	book := &d.calls
	if book.open == nil {
		book.open, book.lapsed, book.tools = map[string]openCall{}, map[string]openCall{}, map[string]int{}
	}
	name := e.ToolName()
	if _, known := book.tools[name]; !known {
		book.tools[name] = len(d.Tools)
		d.Tools = append(d.Tools, ToolTotal{Name: name})
	}
	call := Call{Position: d.To, Tool: book.tools[name], Work: d.currentWork()}
	switch e.Permission {
	case model.PermissionAllow:
		call.Decision = Unasked
	case model.PermissionAsk:
		call.Decision = Asks
		book.asking++
	case model.PermissionDeny:
		call.Decision, call.Outcome = Blocked, NotRun
	}
	book.putOpen(e.ID, openCall{index: len(d.Calls), thread: e.Thread, began: e.At})
	if call.Outcome == NotRun {
		d.lapse(e.ID)
	}
	call.Entry = len(d.Entries)
	d.addEntry(OneCall, len(d.Calls))
	d.Calls = append(d.Calls, call)
	d.Entries[call.Work].Index++
	d.Tools[call.Tool].Calls++
}

// currentWork returns the entry that heads the calls being made, and starts one where anything else came between.
func (d *Digest) currentWork() int {
	if last := len(d.Entries) - 1; last >= 0 && d.Entries[last].Kind == OneCall {
		return d.Calls[d.Entries[last].Index].Work
	}
	d.addEntry(Work, 0)
	return len(d.Entries) - 1
}

func (d *Digest) answerCall(e model.Event) {
	book := &d.calls
	made, isOpen := book.open[e.Call]
	if !isOpen {
		var known bool
		if made, known = book.lapsed[e.Call]; !known {
			return
		}
	}
	call := &d.Calls[made.index]
	if isOpen && call.Decision == Asks {
		book.asking--
		call.Decision = NotStated // A result may come with no verdict.
	}
	undecided := call.Decision == NotStated || call.Decision == Asks
	switch {
	case e.Type.IsResult():
		d.takeResult(call, e, made.began)
	case e.Type == model.CallBlocked && undecided:
		call.Decision, call.Outcome = Blocked, NotRun
		d.lapse(e.Call)
	case e.Verdict == model.Deny && undecided:
		call.Decision, call.Outcome = Denied, NotRun
		d.lapse(e.Call)
	case e.Verdict == model.Allow && undecided:
		call.Decision, call.Outcome, made.began = Allowed, Open, e.At
		book.putOpen(e.Call, made)
	}
}

func (d *Digest) takeResult(call *Call, e model.Event, began time.Time) {
	d.calls.dropOpen(e.Call)
	delete(d.calls.lapsed, e.Call)
	call.Result = d.To
	if call.Outcome == NotRun {
		return
	}
	total := &d.Tools[call.Tool]
	call.Outcome, call.Took = Succeeded, between(began, e.At)
	total.Took += call.Took
	if e.IsError {
		call.Outcome = Failed
		total.Failed++
	}
}

func (d *Digest) lapse(id string) {
	if made, isOpen := d.calls.open[id]; isOpen {
		d.calls.lapsed[id] = made
		d.calls.dropOpen(id)
	}
}

func (d *Digest) giveUpOnAllCalls() {
	for thread := range d.calls.openByThread {
		d.giveUpOnCallsOf(thread)
	}
	d.calls.openByThread = nil // A map that was once large stays slow to go through.
}

func (d *Digest) giveUpOnCallsOf(thread string) {
	for id := range d.calls.openByThread[thread] {
		call := &d.Calls[d.calls.open[id].index]
		if call.Decision == Asks {
			d.calls.asking--
		}
		call.Outcome = NoResult
		d.lapse(id)
	}
	delete(d.calls.openByThread, thread)
}

// CallAt returns the place in Calls of the call at a position.
func (d *Digest) CallAt(position int) (index int, found bool) {
	return sort.Find(len(d.Calls), func(i int) int { return position - d.Calls[i].Position })
}

// CallsOf returns the calls that a Work entry heads.
func (d *Digest) CallsOf(work int) []Call {
	first := d.Entries[work+1].Index
	return d.Calls[first : first+d.Entries[work].Index]
}

// Words says who or what decided a call. Author is the rule or person that gave its verdict, where that is known.
func (d Decision) Words(author string) string {
	by := ""
	if author != "" {
		by = " by " + author
	}
	switch d {
	case Unasked:
		return "allowed by policy"
	case Blocked:
		return "blocked by policy"
	case Allowed:
		return "allowed" + by
	case Denied:
		return "denied" + by
	case Asks:
		return "asked"
	default:
		return ""
	}
}
