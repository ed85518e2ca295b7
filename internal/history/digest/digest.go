// Package digest reads a log as what a session said and did: its turns, calls, files, threads
// and usage. It is pure, and takes one event at a time. It keeps positions in the log and no
// text, so it stays small.
package digest

import (
	"sort"

	"blaiseboard/model"
)

// Digest is what a stretch of a log comes to.
type Digest struct {
	// Entries is the conversation, in order.
	Entries []Entry
	Turns   []Turn
	Calls   []Call
	Tools   []ToolTotal
	Files   Files
	Threads Threads
	Usage   Usage
	// From and To are the positions that it covers, without To.
	From, To int

	lastKey uint64
	calls   callBook
}

// Kind is what an entry is.
type Kind uint8

// The kinds of entry.
const (
	Request Kind = iota
	Answer
	// Work heads a run of calls, whose entries follow it.
	Work
	OneCall
	// Task is a message to a sub-agent, and Report one from it.
	Task
	Report
	// Note is anything else that a reader should know of, and Trouble a note of something that went wrong.
	Note
	Trouble
	TurnEnd
)

// Entry is one part of the conversation.
type Entry struct {
	Kind     Kind
	Position int
	// Index is a call's place in Calls, or a turn's in Turns. For Work it counts the calls.
	Index int
}

// New starts a digest at a position. Thread is empty unless the log is that sub-agent's own.
func New(from int, thread string) *Digest {
	return &Digest{From: from, To: from, Threads: Threads{own: thread}}
}

// Of digests a whole session.
func Of(log model.Log) *Digest {
	d := New(0, "")
	d.Read(log, log.Len())
	return d
}

// Fits reports whether a log still begins with what has been read. A replay goes back, and a history can slip events in.
func (d *Digest) Fits(log model.Log) bool {
	return d.To <= log.Len() && (d.To == d.From || log.Mark(d.To-1).Key == d.lastKey)
}

// Read takes in the events up to a position.
func (d *Digest) Read(log model.Log, to int) {
	for d.To < to {
		d.add(log.Event(d.To))
	}
}

// Settled counts a log's events without the queued inputs at its end, which have no place yet.
func Settled(log model.Log) int {
	n := log.Len()
	for n > 0 && log.Event(n-1).Queued {
		n--
	}
	return n
}

func (d *Digest) add(e model.Event) {
	d.Usage.passTime(e.At, d.activity())
	d.Threads.Add(e)
	d.Files.Add(e, d.To)
	ofChild := d.Threads.IsChild(e.Thread)
	d.addToTurn(e, ofChild)
	d.addToCalls(e, ofChild)
	d.addUsage(e, ofChild)
	if kind, shown := d.kindOf(e, ofChild); shown {
		d.addEntry(kind, 0)
	}
	d.lastKey = e.Key()
	d.To++
}

func (d *Digest) addEntry(kind Kind, index int) {
	d.Entries = append(d.Entries, Entry{Kind: kind, Position: d.To, Index: index})
}

// kindOf says how an event other than a call or a turn's end shows in the conversation.
func (d *Digest) kindOf(e model.Event, ofChild bool) (kind Kind, shown bool) {
	switch e.Type {
	case model.UserMessage, model.UserOutcome:
		return Request, true
	case model.AgentMessage:
		return Answer, !ofChild
	case model.ThreadMessageSent, model.ThreadMessageReceived:
		// Another agent's log has all that a sub-agent said, which is for that thread's own view.
		return d.kindOfThreadMessage(e), !ofChild
	case model.SessionError, model.RunError, model.Unreadable:
		return Trouble, true
	case model.GoalGraded:
		if goalMissed(e) {
			return Trouble, true
		}
		return Note, true
	case model.RunEnded:
		if e.Field("result.type") == "error" {
			return Trouble, true
		}
		return Note, true
	case model.UserInterrupt, model.SystemMessage, model.ThreadCompacted, model.RunCreated, model.RunnerNotice, model.RunnerRefusal, model.Gap:
		return Note, true
	default:
		return 0, false
	}
}

// kindOfThreadMessage makes a sub-agent's task the request of its own log, and its report the answer.
func (d *Digest) kindOfThreadMessage(e model.Event) Kind {
	own, sent := d.Threads.own, e.Type == model.ThreadMessageSent
	switch {
	case own == "" && sent:
		return Task
	case own == "":
		return Report
	case sent == (Peer(e) == own):
		return Request
	}
	return Answer
}

// Peer is the thread that a message between threads went to or came from.
func Peer(e model.Event) string {
	if e.Type == model.ThreadMessageSent {
		return e.Field("to_session_thread_id")
	}
	return e.Field("from_session_thread_id")
}

// Words is the text of a request or an answer.
func Words(e model.Event) string {
	if e.Type == model.UserOutcome {
		return e.Field("description")
	}
	return e.Text()
}

// EntryAt returns the last entry at or before a position, or -1.
func (d *Digest) EntryAt(position int) int {
	return sort.Search(len(d.Entries), func(i int) bool { return d.Entries[i].Position > position }) - 1
}

// Failed reports whether an entry is a call that failed, an error, or a turn that ended in one.
func (d *Digest) Failed(entry int) bool {
	switch e := d.Entries[entry]; e.Kind {
	case OneCall:
		return d.Calls[e.Index].Outcome == Failed
	case TurnEnd:
		return d.Turns[e.Index].State == model.Failed
	default:
		return e.Kind == Trouble
	}
}
