// Package agentlog holds what the readers of other agents' logs share. A reader says what each
// record means to a [Thread], which writes it as our own events. It does no I/O.
package agentlog

import (
	"cmp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"blaiseboard/model"
)

// Format is one kind of log.
type Format struct {
	// Name is what a person calls such a log, and Agent the program that writes it.
	Name, Agent string
	// Recognises reports whether a record is of this format. The record may be cut short.
	Recognises func(record gjson.Result) bool
	// NewReader starts on a file.
	NewReader func(*Writer) Reader
}

// Reader translates the records of one file, and of its sub-agents' files.
type Reader interface {
	// Read takes the next record. File is 0 for the file itself, and counts its sub-agents' files from 1.
	Read(record Value, file int)
}

// Writer turns one file's records into events.
type Writer struct {
	Format *Format
	// Emit takes each event, whose bytes are good only until the next.
	Emit func(session string, e model.Event)
	// DropRecords leaves the original records out of the events, for a caller that shows none.
	DropRecords bool

	reader   Reader
	sessions map[string]*Thread
	// threads lists every thread of every session, and current is the one that was last asked for.
	threads []*Thread
	current *Thread
	// early holds the records that came before any named its session.
	early [][]byte

	record Value
	at     time.Time
	// used is set once an event carries the record.
	used bool
	// written counts the ids that were given to events which have none in the log.
	written int64
	event   model.Event
}

// maxEarly bounds the records that wait for a session. Any more are dropped, as they say nothing of one.
const maxEarly = 1024

// Take translates a record. One that the reader does not translate is kept as bookkeeping.
func (w *Writer) Take(record Value, file int) {
	if w.reader == nil {
		w.reader, w.sessions = w.Format.NewReader(w), map[string]*Thread{}
	}
	w.begin(record)
	w.reader.Read(record, file)
	switch {
	case w.used:
	case w.current != nil:
		w.current.keepRecord()
	case len(w.early) < maxEarly:
		w.early = append(w.early, append([]byte(nil), record.Raw()...))
	}
}

func (w *Writer) begin(record Value) {
	w.record, w.at, w.used = record, record.Get("timestamp").Time(), false
}

// Unreadable stands in for a record that is broken, so that the session says that something is missing.
func (w *Writer) Unreadable(reason string) {
	if w.current != nil {
		w.begin(Value{})
		w.current.open(model.Unreadable, "").text("reason", reason).emit()
	}
}

// Close writes what was held back for a later record. It ends no turn: a log that stops proves nothing.
func (w *Writer) Close() {
	w.begin(Value{})
	for _, thread := range w.threads {
		thread.flushTokens()
	}
}

// Session returns the primary thread of a session. For "" that is the last session, or nil before the first.
func (w *Writer) Session(id string) *Thread {
	switch {
	case id == "" && w.current == nil:
		return nil
	case id == "" || w.current != nil && id == w.current.session:
		w.current = w.current.primary
	case w.sessions[id] != nil:
		w.current = w.sessions[id]
	default:
		w.startSession(id)
	}
	return w.current
}

func (w *Writer) startSession(id string) {
	thread := &Thread{writer: w, session: id}
	thread.primary = thread
	w.sessions[id], w.current = thread, thread
	w.threads = append(w.threads, thread)
	thread.open(model.Imported, "").content(Quote(w.Format.Name)).emitImplied()

	record := w.record
	var parser Parser
	for _, raw := range w.early {
		earlier, _ := parser.Parse(raw) // It was parsed once already.
		w.begin(earlier)
		thread.keepRecord()
	}
	w.early = nil
	w.begin(record)
}

// keepRecord writes a record that says nothing of the session's state.
func (t *Thread) keepRecord() {
	record := t.writer.record
	kind := record.Get("type").Str()
	detail := record.Get("subtype").Or(record.Get("payload").Get("type")).Or(record.Get("attachment").Get("type")).Str()
	if detail != "" {
		kind += ": " + detail
	}
	t.open(model.LogRecord, "").content(Quote(cmp.Or(kind, "untyped"))).emit()
}

// draft is the event that a writer is putting together. Its head is filled in beside its JSON,
// which saves decoding it again.
type draft struct {
	*Writer
	session string
}

// open starts an event. Where id is "", it gets one of ours.
func (t *Thread) open(kind model.Type, id string) draft {
	w := t.writer
	if id == "" {
		id = t.NewID()
	}
	raw := gjson.AppendJSONString(append(w.event.Raw[:0], `{"id":`...), id)
	w.event = model.Event{ID: id, Type: kind, At: w.at, Thread: t.id, Raw: raw}
	w.event.Queued = w.at.IsZero() && kind.Direction() == model.In
	d := draft{w, t.session}.add(`,"type":"`, string(kind), `"`)
	if !w.at.IsZero() {
		d.json("processed_at", w.record.Get("timestamp").Raw())
	}
	if t.id != "" {
		d.text("session_thread_id", t.id)
	}
	return d
}

func (d draft) add(parts ...string) draft {
	for _, part := range parts {
		d.event.Raw = append(d.event.Raw, part...)
	}
	return d
}

func (d draft) json(field string, value []byte) draft {
	d.add(`,"`, field, `":`)
	d.event.Raw = append(d.event.Raw, value...)
	return d
}

func (d draft) text(field, value string) draft {
	d.add(`,"`, field, `":`)
	d.event.Raw = gjson.AppendJSONString(d.event.Raw, value)
	return d
}

// content takes a JSON string or an array of blocks. Anything else is given as its JSON.
func (d draft) content(value []byte) draft {
	switch {
	case len(value) == 0 || value[0] == 'n':
		return d.add(`,"content":[]`)
	case value[0] == '[':
		return d.json("content", value)
	case value[0] != '"':
		value = Quote(string(value))
	}
	return d.add(`,"content":[{"type":"text"`).json("text", value).add("}]")
}

// about names the call that the event answers.
func (d draft) about(field, call string) draft {
	d.event.Call = call
	return d.text(field, call)
}

// emit writes the event. Only a record's first event carries it, as one record may give many.
func (d draft) emit() {
	const wrapping = 16
	record := d.record.Raw()
	fits := len(d.event.Raw)+len(record)+wrapping <= model.MaxEventBytes
	if !d.used && !d.DropRecords && record != nil && fits {
		d.json("record", record)
	}
	d.used = true
	d.emitImplied()
}

// emitImplied writes an event that follows from the record, but is not what the record is about.
func (d draft) emitImplied() {
	d.add("}")
	d.Emit(d.session, d.event)
}

// Unnamed is the id of a session whose log has lost the record that names it.
const Unnamed = "\x00"

// NewID returns an id that no other event of the file has.
func (t *Thread) NewID() string {
	t.writer.written++
	return "log_" + strconv.FormatInt(t.writer.written, 10)
}
